declare ptr @llvm.ptrmask.p0.i64(ptr, i64) nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)

define align 4294967296 ptr @f8(ptr nofree readnone %p, i1 noundef %c) nofree nosync nounwind memory(none) {
entry:
  %call = call align 4294967296 ptr @llvm.ptrmask.p0.i64(ptr %p, i64 noundef 0) nofree nosync willreturn
  br i1 %c, label %bb, label %bb.2

bb:
  %call.1 = call ptr @f8(ptr nofree noundef readnone null, i1 noundef false) nofree nosync nounwind memory(none)
  ret ptr %call

bb.2:
  ret ptr %call
}
