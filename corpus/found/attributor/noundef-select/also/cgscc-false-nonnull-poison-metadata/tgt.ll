@g11 = internal global ptr null, align 32

define noalias noundef nonnull align 4294967296 ptr @f9() mustprogress nofree norecurse nosync nounwind willreturn memory(none) {
entry:
  ret ptr null
}
