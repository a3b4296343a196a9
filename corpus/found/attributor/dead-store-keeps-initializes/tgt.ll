define internal void @f2(ptr nofree noundef nonnull writeonly align 4 captures(none) dereferenceable(4) initializes((0, 4)) %p, ptr nofree noundef nonnull writeonly align 4 captures(none) dereferenceable(4) %p.1) mustprogress nofree norecurse nosync nounwind willreturn memory(argmem: write) {
entry:
  store i32 0, ptr %p.1, align 4
  ret void
}

define noundef i32 @f0() mustprogress nofree norecurse nosync nounwind willreturn memory(none) {
entry:
  %alloca = alloca float, align 4
  store i32 1, ptr %alloca, align 4
  call void @f2(ptr nofree noundef nonnull writeonly align 4 captures(none) dereferenceable(4) %alloca, ptr nofree noundef nonnull writeonly align 4 captures(none) dereferenceable(4) %alloca) nofree nosync nounwind willreturn memory(write)
  %load = load i32, ptr %alloca, align 4
  ret i32 %load
}
