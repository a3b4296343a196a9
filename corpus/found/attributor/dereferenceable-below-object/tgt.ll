@g10 = external global i8

define noundef dereferenceable_or_null(1) ptr @f8() mustprogress nofree norecurse nosync nounwind willreturn memory(none) {
entry:
  ret ptr getelementptr (i8, ptr @g10, i64 -64)
}
