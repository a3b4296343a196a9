@g10 = external constant i32

define void @f9(ptr readnone byval(i32) %p, i8 %x) {
entry:
  %g10 = alloca i32, align 1
  br label %tailrecurse

tailrecurse:
  %x.tr = phi i8 [ %x, %entry ], [ 1, %bb ]
  %cmp = icmp ult i8 %x.tr, 1
  br i1 %cmp, label %bb, label %bb.1

bb:
  call void @llvm.memcpy.p0.p0.i64(ptr align 1 %g10, ptr align 1 @g10, i64 4, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr align 1 %p, ptr align 1 %g10, i64 4, i1 false)
  br label %tailrecurse

bb.1:
  ret void
}

declare void @llvm.memcpy.p0.p0.i64(ptr noalias writeonly captures(none), ptr noalias readonly captures(none), i64, i1 immarg) nocallback nofree nounwind willreturn memory(argmem: readwrite)
