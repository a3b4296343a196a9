declare void @f(ptr byval(i8))

define void @f9(ptr nofree readnone captures(none) %p) {
entry:
  call void @f(ptr nofree readnone byval(i8) captures(none) %p)
  ret void
}
