@g4 = external global i24

define void @f2(ptr readnone byval(i24) captures(none) %p, i1 %c) nofree nosync nounwind memory(none) {
entry:
  %g4 = alloca i24, align 1
  br label %tailrecurse

tailrecurse:
  %c.tr = phi i1 [ %c, %entry ], [ false, %bb ]
  br i1 %c.tr, label %bb, label %bb.1

bb:
  call void @llvm.memcpy.p0.p0.i64(ptr align 1 %g4, ptr align 1 @g4, i64 4, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr align 1 %p, ptr align 1 %g4, i64 4, i1 false)
  br label %tailrecurse

bb.1:
  ret void
}

declare void @llvm.memcpy.p0.p0.i64(ptr noalias writeonly captures(none), ptr noalias readonly captures(none), i64, i1 immarg) nocallback nofree nounwind willreturn memory(argmem: readwrite)
