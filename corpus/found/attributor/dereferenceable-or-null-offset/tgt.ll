define noundef dereferenceable_or_null(15) ptr @f0(ptr nofree noundef readnone dereferenceable_or_null(16) %p) mustprogress nofree norecurse nosync nounwind willreturn memory(none) {
entry:
  %gep = getelementptr i8, ptr %p, i64 1
  ret ptr %gep
}
