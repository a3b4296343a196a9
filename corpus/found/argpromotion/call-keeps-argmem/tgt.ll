define internal void @f1(ptr %p.0.val) {
entry:
  store i32 0, ptr %p.0.val, align 1
  ret void
}

define void @f0(ptr %p) {
entry:
  %p.val = load ptr, ptr %p, align 8
  call void @f1(ptr %p.val) memory(readwrite, argmem: read)
  ret void
}
