declare ptr @llvm.ptrmask.p0.i64(ptr, i64) nocallback nofree nosync nounwind speculatable willreturn memory(none)

define ptr @f8(ptr %p, i1 %c) {
entry:
  %call = call ptr @llvm.ptrmask.p0.i64(ptr %p, i64 0)
  br i1 %c, label %bb, label %bb.2

bb:
  %call.1 = call ptr @f8(ptr null, i1 false)
  ret ptr %call.1

bb.2:
  ret ptr %call
}
