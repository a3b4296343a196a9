declare void @f() memory(read, argmem: none)

define void @f0() mustprogress {
entry:
  call void @f()
  ret void
}
