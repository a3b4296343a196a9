@g4 = external global <4 x i32>
@g5 = external global <4 x i32>

define noundef nonnull align 16 dereferenceable(16) ptr @f3(i1 %c) mustprogress nofree norecurse nosync nounwind willreturn memory(none) {
entry:
  %select = select i1 %c, ptr @g4, ptr @g5
  ret ptr %select
}
