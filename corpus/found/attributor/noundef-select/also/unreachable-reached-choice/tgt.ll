define noundef i3 @f0() mustprogress nofree norecurse nosync nounwind willreturn memory(none) {
entry:
  unreachable
}
