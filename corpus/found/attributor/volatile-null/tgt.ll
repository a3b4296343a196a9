define void @f4() mustprogress nofree norecurse nounwind willreturn memory(none) {
entry:
  %load = load volatile i32, ptr null, align 4
  ret void
}

define void @f2() mustprogress nofree norecurse nosync nounwind willreturn memory(none) {
entry:
  ret void
}
