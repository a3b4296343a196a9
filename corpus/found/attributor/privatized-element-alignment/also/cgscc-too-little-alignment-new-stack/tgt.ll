define internal nonnull align 16 dereferenceable(3) ptr @f4(i8 %0, [2 x i8] %1) mustprogress nofree norecurse nosync nounwind willreturn memory(none) {
entry:
  %p.priv = alloca { i8, [2 x i8] }, align 8
  store i8 %0, ptr %p.priv, align 1
  %p.priv.b1 = getelementptr i8, ptr %p.priv, i64 1
  store [2 x i8] %1, ptr %p.priv.b1, align 1
  ret ptr %p.priv
}

define noundef nonnull align 16 dereferenceable(3) ptr @f0(ptr nofree noundef nonnull readonly align 16 captures(none) dereferenceable(3) %p) mustprogress nofree nosync nounwind willreturn memory(argmem: read) {
entry:
  %0 = load i8, ptr %p, align 16
  %p.b1 = getelementptr i8, ptr %p, i64 1
  %1 = load [2 x i8], ptr %p.b1, align 16, !invariant.load !0
  %call = call noundef nonnull align 16 dereferenceable(3) ptr @f4(i8 %0, [2 x i8] %1) nofree nosync willreturn
  ret ptr %call
}

!0 = !{}
