declare void @llvm.memset.p0.i64(ptr writeonly captures(none), i8, i64, i1 immarg) nocallback nofree nounwind willreturn memory(argmem: write)

define void @f2(ptr nofree align 16 %p) mustprogress nofree norecurse nounwind willreturn memory(argmem: readwrite) {
entry:
  call void @llvm.memset.p0.i64(ptr writeonly align 16 %p, i8 noundef 0, i64 noundef 0, i1 noundef false) nofree willreturn memory(write)
  br label %bb

bb:
  store volatile i8 0, ptr %p, align 16
  ret void
}
