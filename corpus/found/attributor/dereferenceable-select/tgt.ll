@g2 = external global ptr
@g4 = external global ptr

define noundef nonnull align 8 dereferenceable(8) ptr @f0(i1 %c) mustprogress nofree norecurse nosync nounwind willreturn memory(none) {
entry:
  %select = select i1 %c, ptr @g2, ptr @g4
  ret ptr %select
}
