declare void @f4(ptr nonnull)

define void @f3(ptr noundef nonnull %p) {
entry:
  call void @f4(ptr nonnull %p)
  ret void
}
