define void @f2(ptr %p) {
entry:
  ret void
}

define void @f(ptr %p) {
entry:
  store i8 poison, ptr %p, align 1
  call void @f2(ptr initializes((0, 1)) poison)
  ret void
}
