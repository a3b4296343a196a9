declare void @f(ptr byval(i32))

define void @f1(ptr nofree readnone captures(none) %p) {
entry:
  call void @f(ptr nofree readnone byval(i32) captures(none) %p)
  ret void
}

define void @f13(ptr nofree readnone captures(none) %p) {
entry:
  call void @f1(ptr noalias nofree readnone captures(none) %p)
  ret void
}
