declare void @f1(ptr writable)

define void @f0(ptr dead_on_return dereferenceable(1) %p) {
entry:
  call void @f1(ptr %p)
  ret void
}
