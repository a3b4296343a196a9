declare void @llvm.assume(i1 noundef) nocallback nofree nosync nounwind willreturn memory(inaccessiblemem: write)

define internal void @f14(float %0) mustprogress nofree norecurse nosync nounwind willreturn memory(inaccessiblemem: write) {
entry:
  %p.priv = alloca float, align 4
  store float %0, ptr %p.priv, align 4
  call void @llvm.assume(i1 noundef true) nofree willreturn memory(write) [ "align"(ptr %p.priv, i64 32) ]
  ret void
}

define void @f12() mustprogress nofree nosync nounwind willreturn memory(inaccessiblemem: write) {
entry:
  call void @f14(float nofpclass(all) undef) nofree nounwind willreturn memory(write)
  ret void
}
