declare void @f(ptr byval(i8))

define void @f9(ptr %p) {
entry:
  call void @f(ptr readnone byval(i8) %p)
  ret void
}
