declare void @f(ptr)

define void @f1(ptr byval(i24) %p) {
entry:
  call void @f(ptr %p)
  ret void
}

define void @f0(ptr %p) {
entry:
  %p1 = alloca i24, align 4
  call void @llvm.lifetime.start.p0(ptr %p1)
  call void @llvm.memcpy.p0.p0.i64(ptr align 4 %p1, ptr %p, i64 3, i1 false)
  call void @f(ptr %p1)
  call void @llvm.lifetime.end.p0(ptr %p1)
  ret void
}

declare void @llvm.memcpy.p0.p0.i64(ptr noalias writeonly captures(none), ptr noalias readonly captures(none), i64, i1 immarg) nocallback nofree nounwind willreturn memory(argmem: readwrite)

declare void @llvm.lifetime.start.p0(ptr captures(none)) nocallback nofree nosync nounwind willreturn memory(argmem: readwrite)

declare void @llvm.lifetime.end.p0(ptr captures(none)) nocallback nofree nosync nounwind willreturn memory(argmem: readwrite)
