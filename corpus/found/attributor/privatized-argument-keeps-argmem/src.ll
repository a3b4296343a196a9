define internal void @f3(ptr byval(ptr) %p) memory(readwrite, argmem: read, inaccessiblemem: none, target_mem0: write, target_mem1: write) {
entry:
  %load = load ptr, ptr %p, align 8
  store i32 0, ptr %load, align 4
  ret void
}

define void @f10(ptr %p) {
entry:
  call void @f3(ptr byval(ptr) %p)
  ret void
}
