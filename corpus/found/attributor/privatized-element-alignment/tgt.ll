define internal void @f4(i16 %0, i16 %1) mustprogress nofree norecurse nosync nounwind willreturn memory(none) {
entry:
  %p.priv = alloca { i16, i16 }, align 8
  store i16 %0, ptr %p.priv, align 2
  %p.priv.b2 = getelementptr i8, ptr %p.priv, i64 2
  store i16 %1, ptr %p.priv.b2, align 2
  store i8 0, ptr %p.priv, align 8
  ret void
}

define void @f10(ptr nofree nonnull readnone align 8 captures(none) %p) mustprogress nofree norecurse nosync nounwind willreturn memory(argmem: write) {
entry:
  %0 = load i16, ptr %p, align 8
  %p.b2 = getelementptr i8, ptr %p, i64 2
  %1 = load i16, ptr %p.b2, align 8
  call void @f4(i16 %0, i16 %1) nofree nosync nounwind willreturn memory(write)
  ret void
}
