declare ptr @llvm.launder.invariant.group.p0(ptr) nocallback nofree nosync nounwind willreturn memory(inaccessiblemem: readwrite)

declare void @f(ptr captures(none))

define void @f1(ptr %p) {
entry:
  %call = call ptr @llvm.launder.invariant.group.p0(ptr %p)
  call void @f(ptr %call)
  ret void
}

declare ptr @f2(i64, i64) allockind("alloc,zeroed") allocsize(0,1)

define void @f0() {
entry:
  %call = call ptr @f2(i64 0, i64 0)
  call void @f1(ptr %call)
  ret void
}
