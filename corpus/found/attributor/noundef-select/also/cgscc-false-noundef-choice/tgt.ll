@g4 = external global ptr

define noundef align 8 ptr @f0(i1 %c) mustprogress nofree norecurse nosync nounwind willreturn memory(none) {
entry:
  %select = select i1 %c, ptr null, ptr @g4
  ret ptr %select
}
