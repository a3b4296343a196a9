declare void @llvm.memset.p0.i64(ptr writeonly captures(none), i8, i64, i1 immarg) nocallback nofree nounwind willreturn memory(argmem: write)

define void @f7(ptr nofree writeonly captures(none) %p) mustprogress nofree norecurse nosync nounwind willreturn memory(argmem: write) {
entry:
  call void @llvm.memset.p0.i64(ptr writeonly captures(none) %p, i8 noundef 0, i64 noundef 4, i1 noundef false) nofree willreturn memory(write)
  ret void
}

define void @f5(ptr nofree noundef nonnull writeonly align 8 captures(none) dereferenceable(8) %p) mustprogress nofree norecurse nosync nounwind willreturn memory(argmem: write) {
entry:
  %alloca = alloca <2 x i32>, align 8
  %alloca1 = alloca i8, i32 0, align 8
  store { <2 x i32> } poison, ptr %p, align 8
  call void @f7(ptr nofree noundef nonnull writeonly align 8 captures(none) dereferenceable(8) %p) nofree nosync nounwind willreturn memory(write)
  ret void
}

define <2 x i32> @f4(<2 x i32> returned %x) mustprogress nofree norecurse nosync nounwind willreturn memory(none) {
entry:
  %alloca = alloca <2 x i32>, align 8
  store <2 x i32> %x, ptr %alloca, align 8
  call void @f5(ptr noalias nofree noundef nonnull writeonly align 8 captures(none) dereferenceable(8) %alloca) nofree nosync nounwind willreturn memory(write)
  ret <2 x i32> %x
}
