define void @f2(ptr nofree noundef nonnull captures(none) %p, i32 %x) !callback !0 {
entry:
  %call = call float %p(i32 %x)
  ret void
}

define noundef nofpclass(nan inf nzero sub norm) float @f7(i32 noundef %x) mustprogress nofree norecurse nosync nounwind willreturn memory(none) {
entry:
  ret float 0.000000e+00
}

define void @f0() {
entry:
  call void @f2(ptr nofree noundef nonnull captures(none) @f7, i32 undef)
  ret void
}

!0 = !{!1}
!1 = !{i64 0, i64 1, i1 false}
