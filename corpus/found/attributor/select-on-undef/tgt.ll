define void @f8(ptr nofree noundef nonnull writeonly align 4 captures(none) dereferenceable(4) %p) mustprogress nofree norecurse nosync nounwind willreturn memory(argmem: write) {
entry:
  store i32 undef, ptr %p, align 4
  ret void
}
