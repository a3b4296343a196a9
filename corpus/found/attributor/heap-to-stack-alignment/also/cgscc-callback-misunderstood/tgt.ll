define void @f4(ptr nofree noundef nonnull captures(none) %p, i8 %x, ptr %p.1, ptr %p.2) !callback !0 {
entry:
  %call = call ptr %p(i8 %x, ptr %p.1, ptr %p.2)
  ret void
}

define noalias noundef align 4294967296 ptr @f5(i8 %x, ptr nofree noundef nonnull readnone align 4 captures(none) dereferenceable(32) %p, ptr nofree readnone captures(none) %p.1) mustprogress nofree norecurse nosync nounwind willreturn memory(none) {
entry:
  ret ptr null
}

declare ptr @calloc(i64, i64) allockind("alloc,zeroed") allocsize(0,1)

define void @f() {
entry:
  %call.h2s = alloca i8, i64 32, align 1
  call void @llvm.memset.p0.i64(ptr %call.h2s, i8 0, i64 32, i1 false)
  call void @f4(ptr nofree noundef nonnull captures(none) @f5, i8 noundef 0, ptr noalias nofree noundef nonnull readnone align 4 captures(none) dereferenceable(32) %call.h2s, ptr nofree noundef readnone null)
  ret void
}

declare void @llvm.memset.p0.i64(ptr writeonly captures(none), i8, i64, i1 immarg) nocallback nofree nounwind willreturn memory(argmem: write)

!0 = !{!1}
!1 = !{i64 0, i64 1, i64 2, i64 3, i1 false}
