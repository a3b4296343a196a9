@g7 = external global i8, align 8

define internal void @f2(i8 %0) mustprogress nofree norecurse nosync nounwind willreturn memory(none) {
entry:
  %p.priv = alloca i8, align 1
  store i8 %0, ptr %p.priv, align 1
  store i8 0, ptr %p.priv, align 8
  ret void
}

define void @f0() mustprogress nofree norecurse nosync nounwind willreturn memory(write) {
entry:
  %0 = load i8, ptr @g7, align 8
  call void @f2(i8 %0) nofree nosync nounwind willreturn memory(write)
  ret void
}
