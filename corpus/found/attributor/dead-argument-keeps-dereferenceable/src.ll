@g3 = external global i32

define void @f1(ptr %p, ptr %p.1) {
entry:
  store i8 0, ptr %p, align 1
  ret void
}

define void @f0(ptr %p) {
entry:
  call void @f1(ptr %p, ptr @g3)
  ret void
}
