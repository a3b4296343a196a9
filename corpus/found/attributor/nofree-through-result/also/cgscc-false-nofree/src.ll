declare void @f(ptr)

declare ptr @llvm.launder.invariant.group.p0(ptr) nocallback nofree nosync nounwind willreturn memory(inaccessiblemem: readwrite)

define void @f14(ptr %p) {
entry:
  %call = call ptr @llvm.launder.invariant.group.p0(ptr %p)
  call void @f(ptr %call)
  ret void
}
