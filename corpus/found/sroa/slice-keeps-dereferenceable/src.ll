declare void @llvm.memcpy.p0.p0.i64(ptr noalias writeonly captures(none), ptr noalias readonly captures(none), i64, i1 immarg) mustprogress nocallback nofree nounwind willreturn memory(argmem: readwrite)

define void @f0() {
entry:
  %alloca = alloca [2 x i64], align 8
  call void @llvm.memcpy.p0.p0.i64(ptr %alloca, ptr dereferenceable(16) %alloca, i64 1, i1 true)
  ret void
}
