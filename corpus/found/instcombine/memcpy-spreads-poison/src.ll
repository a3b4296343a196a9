define void @f0({ i32, i32 } %x, ptr %p, ptr %p.1) {
entry:
  store { i32, i32 } %x, ptr %p, align 4
  call void @llvm.memcpy.p0.p0.i64(ptr %p.1, ptr %p, i64 8, i1 false)
  ret void
}

declare void @llvm.memcpy.p0.p0.i64(ptr noalias writeonly captures(none), ptr noalias readonly captures(none), i64, i1 immarg) nocallback nofree nounwind willreturn memory(argmem: readwrite)
