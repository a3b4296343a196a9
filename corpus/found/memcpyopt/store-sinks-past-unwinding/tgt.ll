declare void @f() memory(inaccessiblemem: readwrite)

define void @f0(ptr %p) {
entry:
  call void @f()
  call void @llvm.memset.p0.i64(ptr align 2 %p, i8 0, i64 1, i1 false)
  ret void
}

declare void @llvm.memset.p0.i64(ptr writeonly captures(none), i8, i64, i1 immarg) nocallback nofree nounwind willreturn memory(argmem: write)
