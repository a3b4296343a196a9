declare void @f(ptr)

define void @f0(ptr %p) {
entry:
  call void @f(ptr align 16 %p)
  ret void
}

define void @f3(ptr %p) {
entry:
  call void @f0(ptr dereferenceable(8) %p)
  ret void
}
