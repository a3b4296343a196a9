declare void @f(ptr)

define void @f2(ptr captures(none) %p, ptr captures(none) %p.1, ptr %p.2) {
entry:
  call void @f(ptr %p.2)
  call void @f2(ptr %p.1, ptr %p, ptr %p.1)
  ret void
}
