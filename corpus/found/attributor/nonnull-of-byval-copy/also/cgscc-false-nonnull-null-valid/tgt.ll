define void @f0(ptr noalias nofree nonnull readnone byval(i32) captures(none) dereferenceable(4) %p) mustprogress nofree norecurse nosync nounwind willreturn memory(none) {
entry:
  ret void
}

define void @f6(ptr nofree noundef nonnull readnone captures(none) dereferenceable(4) %p) mustprogress nofree nosync nounwind null_pointer_is_valid willreturn memory(none) {
entry:
  ret void
}
