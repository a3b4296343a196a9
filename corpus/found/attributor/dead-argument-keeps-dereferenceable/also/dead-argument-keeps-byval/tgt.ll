define void @f(ptr nofree noundef nonnull writeonly captures(none) dereferenceable(3) %p, ptr noalias nofree nonnull readnone byval([2 x { i3, i8, i8 }]) captures(none) dereferenceable(6) %p.1) mustprogress nofree norecurse nosync nounwind willreturn memory(argmem: write) {
entry:
  store { i3, i8, i8 } zeroinitializer, ptr %p, align 1
  ret void
}

define void @f0(ptr nofree nonnull writeonly captures(none) %p) mustprogress nofree norecurse nosync nounwind willreturn memory(argmem: write) {
entry:
  call void @f(ptr nofree noundef nonnull writeonly captures(none) %p, ptr noalias nofree nonnull readonly byval([2 x { i3, i8, i8 }]) captures(none) undef) nofree nosync nounwind willreturn memory(write)
  ret void
}
