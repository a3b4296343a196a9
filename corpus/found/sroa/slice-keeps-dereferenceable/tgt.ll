declare void @llvm.memcpy.p0.p0.i64(ptr noalias writeonly captures(none), ptr noalias readonly captures(none), i64, i1 immarg) nocallback nofree nounwind willreturn memory(argmem: readwrite)

define void @f0() {
entry:
  %alloca.sroa.0.sroa.0 = alloca i8, align 8
  call void @llvm.memcpy.p0.p0.i64(ptr align 8 %alloca.sroa.0.sroa.0, ptr align 8 dereferenceable(16) %alloca.sroa.0.sroa.0, i64 1, i1 true)
  ret void
}
