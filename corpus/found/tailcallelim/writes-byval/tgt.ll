define void @f3(ptr byval(ptr) %p, i1 %c) memory(readwrite, argmem: read) {
entry:
  %p.tr1 = alloca ptr, align 1
  br label %tailrecurse

tailrecurse:
  %c.tr = phi i1 [ %c, %entry ], [ false, %bb ]
  br i1 %c.tr, label %bb, label %bb.1

bb:
  call void @llvm.memcpy.p0.p0.i64(ptr align 1 %p.tr1, ptr align 1 %p, i64 8, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr align 1 %p, ptr align 1 %p.tr1, i64 8, i1 false)
  br label %tailrecurse

bb.1:
  ret void
}

declare void @llvm.memcpy.p0.p0.i64(ptr noalias writeonly captures(none), ptr noalias readonly captures(none), i64, i1 immarg) nocallback nofree nounwind willreturn memory(argmem: readwrite)
