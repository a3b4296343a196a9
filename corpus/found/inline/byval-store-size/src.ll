declare void @f(ptr)

define void @f1(ptr byval(i24) %p) {
entry:
  call void @f(ptr %p)
  ret void
}

define void @f0(ptr %p) {
entry:
  call void @f1(ptr byval(i24) %p)
  ret void
}
