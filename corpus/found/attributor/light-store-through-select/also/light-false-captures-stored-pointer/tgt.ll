define void @f11(ptr nofree readnone captures(none) %p, ptr nofree writeonly captures(none) %p.1) mustprogress nofree norecurse nosync nounwind willreturn memory(none) {
entry:
  %select = select i1 false, ptr null, ptr %p.1
  store ptr %p, ptr %select, align 8
  ret void
}
