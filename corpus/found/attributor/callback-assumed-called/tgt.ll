define void @f1(ptr nofree readnone captures(none) %p, ptr nofree readnone captures(none) %p.1, ptr nofree readnone captures(none) %p.2) mustprogress nofree norecurse nosync nounwind willreturn memory(none) !callback !0 {
entry:
  ret void
}

declare void @f2(ptr dereferenceable(4), ptr)

define void @f0(ptr nofree nonnull readnone captures(none) dereferenceable(4) %p) mustprogress nofree nosync nounwind willreturn memory(none) {
entry:
  ret void
}

!0 = !{!1}
!1 = !{i64 0, i64 1, i64 2, i1 false}
