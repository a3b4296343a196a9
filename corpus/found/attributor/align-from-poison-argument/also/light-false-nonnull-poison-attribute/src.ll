declare void @f4(ptr nonnull)

define void @f3(ptr noundef %p) {
entry:
  call void @f4(ptr %p)
  ret void
}
