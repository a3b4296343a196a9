declare void @f8(ptr writable)

define void @f7(ptr dereferenceable(16) %p) {
entry:
  call void @f8(ptr %p)
  ret void
}
