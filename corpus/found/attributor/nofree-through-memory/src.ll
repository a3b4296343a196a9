declare void @free(ptr)

define void @f0(ptr %p, ptr %p.1) {
entry:
  store ptr %p, ptr %p.1, align 8
  %load = load ptr, ptr %p.1, align 8
  call void @free(ptr %load)
  ret void
}
