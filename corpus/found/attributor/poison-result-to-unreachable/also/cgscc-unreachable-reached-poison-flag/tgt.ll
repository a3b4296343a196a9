declare { i64, i1 } @llvm.smul.with.overflow.i64(i64, i64) nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)

define i64 @f6() mustprogress nofree norecurse nosync nounwind willreturn memory(none) {
entry:
  unreachable
}
