define noundef i32 @f17() mustprogress nofree norecurse nosync nounwind willreturn memory(none) {
entry:
  ret i32 0
}
