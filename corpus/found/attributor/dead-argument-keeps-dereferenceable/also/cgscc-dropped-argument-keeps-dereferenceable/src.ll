declare void @f()

define void @f0(ptr dereferenceable(16) %p) {
entry:
  call void @f()
  call void @f0(ptr %p)
  ret void
}
