define noundef i64 @f1() mustprogress nofree norecurse nosync nounwind willreturn memory(none) {
entry:
  ret i64 0
}

declare { i64, i1 } @llvm.umul.with.overflow.i64(i64, i64) nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)

define { i64, i1 } @f0() mustprogress nofree norecurse nosync nounwind willreturn memory(none) {
entry:
  %select = select i1 false, ptr null, ptr @f1
  %call = call noundef range(i64 3, 0) i64 @f1() nofree nosync nounwind willreturn memory(none)
  %call.1 = call { i64, i1 } @llvm.umul.with.overflow.i64(i64 noundef 0, i64 noundef %call) nofree nosync willreturn
  ret { i64, i1 } %call.1
}
