declare void @f(ptr)

declare ptr @llvm.launder.invariant.group.p0(ptr) nocallback nofree nosync nounwind speculatable willreturn memory(inaccessiblemem: readwrite)

define void @f14(ptr nofree %p) {
entry:
  %call = call ptr @llvm.launder.invariant.group.p0(ptr nofree %p) nofree willreturn
  call void @f(ptr %call)
  ret void
}
