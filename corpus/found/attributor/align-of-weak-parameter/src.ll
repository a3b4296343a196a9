define weak void @f10(ptr %p) {
entry:
  %load = load ptr, ptr %p, align 8
  ret void
}

define void @f9(ptr %p) {
entry:
  call void @f10(ptr %p)
  ret void
}
