define noundef align 4 ptr @f(ptr nofree noundef readnone returned %p) mustprogress nofree norecurse nosync nounwind willreturn memory(none) {
entry:
  ret ptr %p
}
