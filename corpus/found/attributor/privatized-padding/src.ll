declare void @f2(ptr)

define internal void @f1(ptr byval(i33) %p) {
entry:
  call void @f2(ptr %p)
  ret void
}

define void @f0(ptr %p) {
entry:
  call void @f1(ptr byval(i33) %p)
  ret void
}
