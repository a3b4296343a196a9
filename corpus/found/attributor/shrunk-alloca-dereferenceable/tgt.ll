define void @f(ptr nofree noundef nonnull writeonly align 4 captures(none) dereferenceable(4) %p) mustprogress nofree norecurse nosync nounwind willreturn memory(argmem: write) {
entry:
  store i32 0, ptr %p, align 4
  ret void
}

define void @f0() mustprogress nofree norecurse nosync nounwind willreturn memory(none) {
entry:
  %alloca1 = alloca i8, i32 4, align 4
  call void @f(ptr noalias nofree noundef nonnull writeonly align 4 captures(none) dereferenceable(6) %alloca1) nofree nosync nounwind willreturn memory(write)
  ret void
}
