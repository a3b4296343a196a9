@g1 = external global i32

define nonnull dereferenceable(4) ptr @f0(ptr noalias nofree nonnull readnone byval(i32) dereferenceable(4) %p, i1 %c) mustprogress nofree norecurse nosync nounwind willreturn memory(none) {
entry:
  %select = select i1 %c, ptr %p, ptr @g1
  ret ptr %select
}
