@g5 = external global i8

define void @f7() {
entry:
  store i8 0, ptr @g5, align 1
  ret void
}

define void @f(ptr byval(ptr) %p) {
entry:
  call void @f7() [ "deopt"(ptr %p) ]
  ret void
}

define void @f1(ptr %p) {
entry:
  call void @f(ptr byval(ptr) %p)
  ret void
}
