declare void @f2(ptr)

define void @f0(ptr noundef nonnull dereferenceable(4) %p) null_pointer_is_valid {
entry:
  call void @f2(ptr noundef nonnull dereferenceable(4) %p)
  ret void
}
