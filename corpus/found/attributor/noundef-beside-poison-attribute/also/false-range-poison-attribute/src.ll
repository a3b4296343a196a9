define i64 @f1() {
entry:
  ret i64 0
}

declare { i64, i1 } @llvm.umul.with.overflow.i64(i64, i64) nocallback nofree nosync nounwind speculatable willreturn memory(none)

define { i64, i1 } @f0() {
entry:
  %select = select i1 false, ptr null, ptr @f1
  %call = call range(i64 3, 0) i64 %select()
  %call.1 = call { i64, i1 } @llvm.umul.with.overflow.i64(i64 0, i64 %call)
  ret { i64, i1 } %call.1
}
