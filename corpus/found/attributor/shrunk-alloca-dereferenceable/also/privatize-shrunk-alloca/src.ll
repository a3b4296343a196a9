declare void @llvm.assume(i1) nocallback nofree nosync nounwind willreturn memory(inaccessiblemem: readwrite)

define internal void @f2(ptr %p) {
entry:
  call void @llvm.assume(i1 true) [ "nonnull"(ptr %p) ]
  ret void
}

define void @f0() {
entry:
  %alloca = alloca i8, align 1
  call void @f2(ptr %alloca)
  ret void
}
