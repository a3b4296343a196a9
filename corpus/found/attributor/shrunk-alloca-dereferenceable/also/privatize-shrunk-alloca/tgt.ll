declare void @llvm.assume(i1 noundef) nocallback nofree nosync nounwind willreturn memory(inaccessiblemem: write)

define internal void @f2(i8 %0) mustprogress nofree norecurse nosync nounwind willreturn memory(inaccessiblemem: write) {
entry:
  %p.priv = alloca i8, align 1
  store i8 %0, ptr %p.priv, align 1
  call void @llvm.assume(i1 noundef true) nofree willreturn memory(write) [ "nonnull"(ptr %p.priv) ]
  ret void
}

define void @f0() mustprogress nofree norecurse nosync nounwind willreturn memory(inaccessiblemem: write) {
entry:
  %alloca1 = alloca i8, i32 0, align 1
  %0 = load i8, ptr %alloca1, align 1
  call void @f2(i8 %0) nofree nosync nounwind willreturn memory(write)
  ret void
}
