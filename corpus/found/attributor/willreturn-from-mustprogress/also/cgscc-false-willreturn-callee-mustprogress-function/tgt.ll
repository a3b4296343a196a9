declare void @f() memory(read, argmem: none)

define void @f0() mustprogress nosync willreturn memory(read) {
entry:
  call void @f() nosync memory(read)
  ret void
}
