declare void @f(ptr nonnull)

define nonnull ptr @f0(ptr nonnull returned %p) {
entry:
  call void @f(ptr nonnull %p)
  ret ptr %p
}
