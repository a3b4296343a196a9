define i32 @f0(ptr nofree noundef nonnull readonly align 8 captures(none) dereferenceable(8) %p) mustprogress nofree norecurse nosync nounwind willreturn memory(read) {
entry:
  %load = load ptr, ptr %p, align 8
  %load.1 = load i32, ptr %load, align 4, !invariant.load !0
  ret i32 %load.1
}

!0 = !{}
