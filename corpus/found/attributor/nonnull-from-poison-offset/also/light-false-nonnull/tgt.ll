declare void @llvm.assume(i1 noundef) nocallback nofree nosync nounwind willreturn memory(inaccessiblemem: write)

define void @f10(ptr nofree nonnull readnone captures(none) %p) mustprogress nofree norecurse nosync nounwind willreturn memory(inaccessiblemem: write) {
entry:
  %gep = getelementptr i8, ptr %p, i64 1
  call void @llvm.assume(i1 true) nofree willreturn memory(write) [ "nonnull"(ptr %gep) ]
  ret void
}
