define void @f5(ptr initializes((0, 1)) %p) {
entry:
  store i8 0, ptr %p, align 1
  store atomic i8 0, ptr %p unordered, align 1
  ret void
}
