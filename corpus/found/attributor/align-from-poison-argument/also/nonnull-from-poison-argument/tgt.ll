declare void @f2(ptr nonnull)

define void @f1(ptr noundef nonnull %p) {
entry:
  call void @f2(ptr noundef nonnull %p)
  ret void
}
