declare void @free(ptr)

define void @f0(ptr nofree %p, ptr nofree noundef nonnull align 8 captures(none) dereferenceable(8) %p.1) {
entry:
  store ptr %p, ptr %p.1, align 8
  %load = load ptr, ptr %p.1, align 8
  call void @free(ptr %load)
  ret void
}
