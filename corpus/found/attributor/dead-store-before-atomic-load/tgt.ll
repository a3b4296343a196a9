define void @f3() mustprogress nofree norecurse nosync nounwind willreturn memory(none) {
entry:
  %alloca = alloca float, align 4
  %load = load atomic float, ptr %alloca monotonic, align 4, !noundef !0
  ret void
}

!0 = !{}
