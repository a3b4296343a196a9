declare void @f8(ptr writable)

define void @f7(ptr noundef nonnull dereferenceable(16) %p) {
entry:
  call void @f8(ptr noundef nonnull dereferenceable(16) %p)
  ret void
}
