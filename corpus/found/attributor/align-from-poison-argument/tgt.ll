declare void @llvm.memcpy.p0.p0.i64(ptr noalias writeonly captures(none), ptr noalias readonly captures(none), i64, i1 immarg) nocallback nofree nounwind willreturn memory(argmem: readwrite)

define void @f6(ptr nofree noundef nonnull align 16 captures(none) dereferenceable(4) %p) mustprogress nofree norecurse nosync nounwind willreturn memory(argmem: readwrite) {
entry:
  store [1 x i32] zeroinitializer, ptr %p, align 16
  call void @llvm.memcpy.p0.p0.i64(ptr noundef writeonly null, ptr noundef nonnull readonly align 16 captures(none) dereferenceable(4) %p, i64 noundef 0, i1 noundef false) nofree willreturn
  ret void
}
