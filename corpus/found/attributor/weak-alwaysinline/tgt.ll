define weak void @f10() alwaysinline mustprogress nofree norecurse nosync nounwind willreturn memory(none) {
entry:
  ret void
}

define void @f5() mustprogress nofree norecurse nosync nounwind willreturn memory(none) {
entry:
  ret void
}
