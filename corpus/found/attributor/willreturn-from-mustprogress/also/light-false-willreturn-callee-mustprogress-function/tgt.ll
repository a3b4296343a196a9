declare void @f3()

define void @f2() mustprogress nosync willreturn memory(read, inaccessiblemem: none, target_mem0: none, target_mem1: none) {
entry:
  call void @f3()
  ret void
}
