declare void @f(ptr byval(<2 x double>))

define void @f5(ptr nofree readnone captures(none) %p) {
entry:
  call void @f(ptr nofree readnone byval(<2 x double>) captures(none) %p)
  ret void
}

define void @f15(ptr nofree readnone captures(none) %p) {
entry:
  call void @f5(ptr noalias nofree readnone captures(none) %p)
  ret void
}
