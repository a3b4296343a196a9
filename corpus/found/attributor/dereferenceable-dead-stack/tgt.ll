define noundef nonnull align 16 dereferenceable(4) ptr @f0() mustprogress nofree norecurse nosync nounwind willreturn memory(none) {
entry:
  %alloca = alloca i32, align 16
  ret ptr %alloca
}
