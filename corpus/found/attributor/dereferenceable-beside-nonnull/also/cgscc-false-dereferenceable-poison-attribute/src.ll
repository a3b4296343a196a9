define nonnull ptr @f(ptr dereferenceable_or_null(4) %p) {
entry:
  ret ptr %p
}
