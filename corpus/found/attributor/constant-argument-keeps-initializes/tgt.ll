@g9 = external global double

define internal void @f11(ptr noalias nofree noundef readnone sret(double) align 8 captures(none) dereferenceable_or_null(8) %p, ptr nofree noundef nonnull writeonly align 8 captures(none) dereferenceable(8) initializes((0, 8)) %p.1) mustprogress nofree norecurse nosync nounwind willreturn memory(write) {
entry:
  store i32 0, ptr @g9, align 8
  ret void
}

define void @f10(ptr nofree noundef readnone align 8 captures(none) dereferenceable_or_null(8) %p) mustprogress nofree nosync nounwind willreturn memory(write) {
entry:
  call void @f11(ptr noalias nofree noundef readnone sret(double) align 8 captures(none) dereferenceable_or_null(8) %p, ptr nofree noundef nonnull writeonly align 8 captures(none) dereferenceable(8) @g9) nofree nounwind willreturn memory(write)
  ret void
}
