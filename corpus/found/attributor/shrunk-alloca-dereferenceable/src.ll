define void @f(ptr %p) {
entry:
  store i32 0, ptr %p, align 4
  ret void
}

define void @f0() {
entry:
  %alloca = alloca [6 x i8], align 4
  call void @f(ptr %alloca)
  ret void
}
