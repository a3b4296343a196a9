declare void @llvm.assume(i1) nocallback nofree nosync nounwind willreturn memory(inaccessiblemem: readwrite)

define void @f10(ptr %p) {
entry:
  %gep = getelementptr i8, ptr %p, i64 1
  call void @llvm.assume(i1 true) [ "nonnull"(ptr %gep) ]
  ret void
}
