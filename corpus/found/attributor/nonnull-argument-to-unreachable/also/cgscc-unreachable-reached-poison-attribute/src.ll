declare void @f2(ptr)

define void @f0() {
entry:
  call void @f2(ptr nonnull null)
  ret void
}
