declare void @f1(ptr)

declare void @llvm.assume(i1) nocallback nofree nosync nounwind willreturn memory(inaccessiblemem: readwrite)

define internal void @f11(ptr %p) {
entry:
  call void @llvm.assume(i1 true) [ "align"(ptr %p, i64 8) ]
  ret void
}

define void @f6() {
entry:
  %alloca = alloca double, align 8
  %gep = getelementptr i8, ptr %alloca, i64 8
  call void @f11(ptr %gep)
  call void @f1(ptr %alloca)
  ret void
}
