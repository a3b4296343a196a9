declare void @f()

define void @f8(ptr nofree %p, ptr nofree noundef nonnull writeonly align 8 captures(none) dereferenceable(8) %p.1) {
entry:
  store ptr %p, ptr %p.1, align 8
  call void @f()
  ret void
}
