@g5 = external global i8

define void @f7() mustprogress nofree norecurse nosync nounwind willreturn memory(write) {
entry:
  store i8 0, ptr @g5, align 1
  ret void
}

define void @f(ptr noalias nofree nonnull byval(ptr) captures(none) dereferenceable(8) %p) mustprogress nofree norecurse nosync nounwind willreturn memory(write) {
entry:
  call void @f7() nofree nosync nounwind willreturn memory(write) [ "deopt"(ptr %p) ]
  ret void
}

define void @f1(ptr nofree nonnull readnone captures(none) %p) mustprogress nofree norecurse nosync nounwind willreturn memory(write) {
entry:
  call void @f(ptr noalias nofree nonnull readonly byval(ptr) captures(none) %p) nofree nosync nounwind willreturn memory(write)
  ret void
}
