declare void @llvm.assume(i1) nocallback nofree nosync nounwind willreturn memory(inaccessiblemem: readwrite)

define internal void @f14(ptr %p) {
entry:
  call void @llvm.assume(i1 true) [ "align"(ptr %p, i64 32) ]
  ret void
}

define void @f12() {
entry:
  %alloca = alloca float, align 32
  call void @f14(ptr %alloca)
  ret void
}
