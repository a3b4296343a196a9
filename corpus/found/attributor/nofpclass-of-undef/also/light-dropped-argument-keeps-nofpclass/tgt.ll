define internal float @f2(float nofpclass(all) %x) mustprogress nofree norecurse nosync nounwind willreturn memory(none) {
entry:
  ret float %x
}

define float @f0() mustprogress nofree norecurse nosync nounwind willreturn memory(none) {
entry:
  %call = call float @f2(float undef) nofree nosync nounwind willreturn memory(none)
  ret float %call
}
