define void @f0(ptr initializes((0, 4)) %p) {
entry:
  store volatile i32 0, ptr %p, align 1
  ret void
}
