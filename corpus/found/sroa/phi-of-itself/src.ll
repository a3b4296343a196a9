declare void @llvm.memset.p0.i64(ptr writeonly captures(none), i8, i64, i1 immarg) nocallback nofree nounwind willreturn memory(argmem: write)

declare void @llvm.memmove.p0.p0.i64(ptr writeonly captures(none), ptr readonly captures(none), i64, i1 immarg) nocallback nofree nounwind willreturn memory(argmem: readwrite)

define void @f0(ptr %p) {
entry:
  %alloca = alloca [2 x float], align 4
  call void @llvm.memset.p0.i64(ptr %alloca, i8 0, i64 8, i1 false)
  br label %bb

bb:
  %phi = phi i32 [ 0, %entry ], [ 1, %bb ]
  %phi.1 = phi ptr [ %alloca, %entry ], [ %phi.1, %bb ]
  %cmp = icmp ult i32 %phi, 1
  br i1 %cmp, label %bb, label %bb.2

bb.2:
  call void @llvm.memmove.p0.p0.i64(ptr %phi.1, ptr %p, i64 1, i1 false)
  ret void
}
