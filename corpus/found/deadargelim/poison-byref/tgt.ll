define void @f10(ptr byref(ptr) %p) {
entry:
  ret void
}

define void @f0(ptr %p) {
entry:
  call void @f10(ptr byref(ptr) poison)
  ret void
}
