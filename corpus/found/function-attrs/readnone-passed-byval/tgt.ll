define void @f11(ptr readnone byval(<2 x i16>) captures(none) %p) mustprogress nofree norecurse nosync nounwind willreturn memory(none) {
entry:
  ret void
}

define void @f(ptr readnone captures(none) %p) mustprogress nofree norecurse nosync nounwind willreturn memory(none) {
entry:
  call void @f11(ptr byval(<2 x i16>) %p)
  ret void
}
