define noundef i32 @f6() mustprogress nofree norecurse nosync nounwind willreturn memory(none) {
entry:
  unreachable
}
