declare void @f(ptr byval({ i16, ptr })) memory(write, argmem: none, inaccessiblemem: none)

define void @f0(ptr %p) {
entry:
  call void @f(ptr byval({ i16, ptr }) %p)
  ret void
}
