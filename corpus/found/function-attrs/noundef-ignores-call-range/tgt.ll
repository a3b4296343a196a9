define noundef i16 @f6() mustprogress nofree norecurse nosync nounwind willreturn memory(none) {
entry:
  ret i16 0
}

define noundef i16 @f5() mustprogress nofree norecurse nosync nounwind willreturn memory(none) {
entry:
  %call = call range(i16 2, -7) i16 @f6()
  ret i16 %call
}
