define internal void @f1(ptr %p) {
entry:
  %load = load ptr, ptr %p, align 8
  store i32 0, ptr %load, align 1
  ret void
}

define void @f0(ptr %p) {
entry:
  call void @f1(ptr %p) memory(readwrite, argmem: read)
  ret void
}
