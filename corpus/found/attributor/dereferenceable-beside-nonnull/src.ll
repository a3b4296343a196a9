define nonnull ptr @f0(ptr dereferenceable_or_null(8) %p) {
entry:
  ret ptr %p
}
