define noundef i8 @f12() mustprogress nofree norecurse nosync nounwind willreturn memory(none) {
entry:
  unreachable
}
