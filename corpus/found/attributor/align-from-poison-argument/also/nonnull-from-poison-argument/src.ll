declare void @f2(ptr nonnull)

define void @f1(ptr noundef %p) {
entry:
  call void @f2(ptr %p)
  ret void
}
