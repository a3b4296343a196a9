declare void @f(ptr)

define void @f0() {
entry:
  call void @f(ptr nonnull null)
  ret void
}
