define void @f6(ptr initializes((0, 4)) %p) {
entry:
  store atomic i32 0, ptr %p unordered, align 4
  ret void
}
