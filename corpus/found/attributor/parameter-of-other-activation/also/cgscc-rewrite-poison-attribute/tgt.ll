@g1 = internal global i32 0

define void @f0(i32 range(i32 0, 4) %x, ptr nofree noundef nonnull writeonly captures(none) dereferenceable(1) %p) mustprogress nofree norecurse nosync nounwind willreturn memory(write) {
entry:
  store i1 true, ptr %p, align 1
  ret void
}
