declare void @llvm.memset.p0.i64(ptr writeonly captures(none), i8, i64, i1 immarg) nocallback nofree nounwind willreturn memory(argmem: write)

define void @f2(ptr %p) {
entry:
  call void @llvm.memset.p0.i64(ptr align 16 %p, i8 0, i64 0, i1 false)
  br label %bb

bb:
  store volatile i8 0, ptr %p, align 1
  ret void
}
