declare { i64, i1 } @llvm.smul.with.overflow.i64(i64, i64) nocallback nofree nosync nounwind speculatable willreturn memory(none)

define i64 @f6() {
entry:
  %cmp = icmp eq i64 0, 1
  %mul = mul nuw i64 -3, -3
  %call = call { i64, i1 } @llvm.smul.with.overflow.i64(i64 %mul, i64 0)
  %extractvalue = extractvalue { i64, i1 } %call, 0
  %zext = zext i1 %cmp to i64
  %add = add i64 %extractvalue, %zext
  ret i64 %add
}
