declare void @f1(ptr)

declare void @llvm.assume(i1 noundef) nocallback nofree nosync nounwind willreturn memory(inaccessiblemem: write)

define internal void @f11(double %0) mustprogress nofree norecurse nosync nounwind willreturn memory(inaccessiblemem: write) {
entry:
  %p.priv = alloca double, align 8
  store double %0, ptr %p.priv, align 8
  call void @llvm.assume(i1 noundef true) nofree willreturn memory(write) [ "align"(ptr %p.priv, i64 8) ]
  ret void
}

define void @f6() {
entry:
  %alloca = alloca double, align 8
  %gep = getelementptr i8, ptr %alloca, i64 8
  %0 = load double, ptr %gep, align 8
  call void @f11(double %0) nofree nounwind willreturn memory(write)
  call void @f1(ptr noundef %alloca)
  ret void
}
