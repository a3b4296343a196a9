@g9 = external global i8

declare void @llvm.memmove.p0.p0.i64(ptr writeonly captures(none), ptr readonly captures(none), i64, i1 immarg) nocallback nofree nounwind willreturn memory(argmem: readwrite)

define internal void @f(i8 %0) mustprogress nofree norecurse nosync nounwind willreturn memory(readwrite, argmem: none) {
entry:
  %p.priv = alloca i8, align 1
  store i8 %0, ptr %p.priv, align 1
  call void @llvm.memmove.p0.p0.i64(ptr noundef writeonly @g9, ptr noundef nonnull readonly align 16 captures(none) dereferenceable(1) %p.priv, i64 noundef 0, i1 noundef false) nofree willreturn memory(readwrite)
  ret void
}

define void @f1() mustprogress nofree nosync nounwind willreturn {
entry:
  call void @f(i8 undef) nofree nounwind willreturn
  ret void
}
