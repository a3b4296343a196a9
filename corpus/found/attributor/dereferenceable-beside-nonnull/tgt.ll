define noundef nonnull dereferenceable(8) ptr @f0(ptr nofree noundef readnone returned dereferenceable_or_null(8) %p) mustprogress nofree norecurse nosync nounwind willreturn memory(none) {
entry:
  ret ptr %p
}
