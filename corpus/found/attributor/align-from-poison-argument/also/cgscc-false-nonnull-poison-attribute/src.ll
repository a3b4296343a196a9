declare void @f(ptr nonnull)

define ptr @f0(ptr %p) {
entry:
  call void @f(ptr %p)
  ret ptr %p
}
