declare void @f1(ptr writable)

define void @f0(ptr dead_on_return noundef nonnull dereferenceable(1) %p) {
entry:
  call void @f1(ptr noundef nonnull dereferenceable(1) %p)
  ret void
}
