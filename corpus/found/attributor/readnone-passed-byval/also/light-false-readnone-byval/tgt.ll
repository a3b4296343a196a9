declare void @f(ptr byval({ i16, ptr })) memory(write, argmem: none, inaccessiblemem: none)

define void @f0(ptr readnone captures(none) %p) memory(write) {
entry:
  call void @f(ptr readnone byval({ i16, ptr }) captures(none) %p) memory(write)
  ret void
}
