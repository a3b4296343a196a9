define ptr @f4() mustprogress nofree nosync nounwind willreturn memory(readwrite, argmem: read, inaccessiblemem: none, target_mem0: write, target_mem1: write) {
entry:
  %gep = getelementptr inbounds i8, ptr null, i64 2
  ret ptr %gep
}

define ptr @h7() mustprogress nofree nosync nounwind willreturn memory(readwrite, argmem: read, inaccessiblemem: none, target_mem0: write, target_mem1: write) {
entry:
  %gep = getelementptr i8, ptr null, i64 2
  ret ptr %gep
}
