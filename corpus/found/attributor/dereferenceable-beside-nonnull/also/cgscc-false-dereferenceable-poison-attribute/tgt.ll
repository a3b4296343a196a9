define noundef nonnull dereferenceable(4) ptr @f(ptr nofree noundef readnone returned dereferenceable_or_null(4) %p) mustprogress nofree norecurse nosync nounwind willreturn memory(none) {
entry:
  ret ptr %p
}
