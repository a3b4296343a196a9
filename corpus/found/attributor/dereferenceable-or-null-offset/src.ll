define ptr @f0(ptr dereferenceable_or_null(16) %p) {
entry:
  %gep = getelementptr i8, ptr %p, i64 1
  ret ptr %gep
}
