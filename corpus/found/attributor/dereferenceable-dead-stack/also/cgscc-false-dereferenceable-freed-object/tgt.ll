declare void @f1(ptr dereferenceable(4))

define noundef nonnull dereferenceable(4) ptr @f2(ptr noundef nonnull returned dereferenceable(4) %p) {
entry:
  call void @f1(ptr noundef nonnull dereferenceable(4) %p)
  ret ptr %p
}
