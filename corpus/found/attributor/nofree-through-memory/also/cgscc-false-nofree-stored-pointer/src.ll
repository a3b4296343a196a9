declare void @f()

define void @f8(ptr %p, ptr %p.1) {
entry:
  store ptr %p, ptr %p.1, align 8
  call void @f()
  ret void
}
