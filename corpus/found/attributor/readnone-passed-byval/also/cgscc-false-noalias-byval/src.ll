declare void @f(ptr byval(i32))

define void @f1(ptr %p) {
entry:
  call void @f(ptr readnone byval(i32) %p)
  ret void
}

define void @f13(ptr %p) {
entry:
  call void @f1(ptr %p)
  ret void
}
