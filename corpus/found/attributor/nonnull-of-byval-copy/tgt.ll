define void @f10(ptr nofree nonnull readnone byval(i32) captures(none) %p) mustprogress nofree norecurse nosync nounwind willreturn memory(none) {
entry:
  ret void
}

define void @f12() mustprogress nofree norecurse nosync nounwind null_pointer_is_valid willreturn memory(none) {
entry:
  call void @f10(ptr nofree nonnull readonly byval(i32) null) nofree nosync nounwind willreturn memory(none)
  ret void
}
