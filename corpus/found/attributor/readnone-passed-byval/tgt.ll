define void @f(ptr noalias nofree noundef nonnull writeonly byval(i64) captures(none) dereferenceable(8) %p) mustprogress nofree norecurse nosync nounwind willreturn memory(argmem: write) {
entry:
  store i32 0, ptr %p, align 1
  ret void
}

define void @f0(ptr nofree nonnull readnone captures(none) %p) mustprogress nofree norecurse nosync nounwind willreturn memory(argmem: write) {
entry:
  call void @f(ptr noalias nofree noundef nonnull readonly byval(i64) captures(none) %p) nofree nosync nounwind willreturn memory(write)
  ret void
}
