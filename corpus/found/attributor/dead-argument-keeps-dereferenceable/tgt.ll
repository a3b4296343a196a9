@g3 = external global i32

define void @f1(ptr nofree noundef nonnull writeonly captures(none) dereferenceable(1) %p, ptr nofree readnone captures(none) %p.1) mustprogress nofree norecurse nosync nounwind willreturn memory(argmem: write) {
entry:
  store i8 0, ptr %p, align 1
  ret void
}

define void @f0(ptr nofree writeonly captures(none) %p) mustprogress nofree norecurse nosync nounwind willreturn memory(argmem: write) {
entry:
  call void @f1(ptr nofree noundef writeonly captures(none) %p, ptr noalias nofree nonnull readnone align 4 captures(none) dereferenceable(4) undef) nofree nosync nounwind willreturn memory(write)
  ret void
}
