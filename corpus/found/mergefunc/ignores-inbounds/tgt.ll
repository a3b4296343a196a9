define nonnull align 4 ptr @f13() mustprogress nofree norecurse nosync nounwind willreturn memory(none) {
entry:
  %gep = getelementptr inbounds i8, ptr null, i64 -4
  ret ptr %gep
}

define nonnull align 4 ptr @h14() mustprogress nofree norecurse nosync nounwind willreturn memory(none) {
  %1 = tail call nonnull align 4 ptr @f13() mustprogress nofree norecurse nosync nounwind willreturn memory(none)
  ret ptr %1
}
