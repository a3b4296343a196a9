@g5 = external global [4 x i8]

define internal void @f13(ptr initializes((0, 4)) %p) {
entry:
  store [4 x i8] zeroinitializer, ptr @g5, align 1
  ret void
}

define void @f12() {
entry:
  call void @f13(ptr @g5)
  ret void
}
