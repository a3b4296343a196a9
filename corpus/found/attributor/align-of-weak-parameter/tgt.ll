define weak void @f10(ptr align 8 %p) {
entry:
  %load = load ptr, ptr %p, align 8
  ret void
}

define void @f9(ptr align 8 %p) {
entry:
  call void @f10(ptr align 8 %p)
  ret void
}
