@g11 = external global ptr

define noundef align 8 dereferenceable_or_null(8) ptr @f1() mustprogress nofree norecurse nosync nounwind willreturn memory(none) {
entry:
  ret ptr getelementptr (i32, ptr @g11, i64 -16)
}
