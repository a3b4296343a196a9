define void @f4(ptr nofree nonnull writeonly align 4 captures(none) %p) mustprogress nofree norecurse nosync nounwind willreturn memory(argmem: write) {
entry:
  %gep = getelementptr inbounds i8, ptr %p, i64 -4
  store i8 0, ptr %gep, align 4
  ret void
}

define void @f3() mustprogress nofree norecurse nosync nounwind willreturn memory(none) {
entry:
  %alloca1 = alloca i8, align 4
  %gep = getelementptr i8, ptr %alloca1, i64 4
  call void @f4(ptr nofree noundef writeonly align 4 captures(none) %gep) nofree nosync nounwind willreturn memory(write)
  ret void
}
