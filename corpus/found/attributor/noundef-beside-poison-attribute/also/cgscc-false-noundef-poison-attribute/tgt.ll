@g14 = external global ptr

define noundef nonnull align 16 dereferenceable(8) ptr @f13() mustprogress nofree norecurse nosync nounwind willreturn memory(none) {
entry:
  ret ptr @g14
}
