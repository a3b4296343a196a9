define internal void @f2(ptr byval(i24) %p) {
entry:
  call void @f1(ptr %p)
  ret void
}

declare void @f1(ptr)

define void @f0(ptr %p) {
entry:
  call void @f2(ptr byval(i24) %p)
  ret void
}
