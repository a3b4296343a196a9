declare ptr @calloc(i64, i64) allockind("alloc,zeroed") allocsize(0,1)

declare ptr @llvm.ptrmask.p0.i64(ptr, i64) nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)

declare void @free(ptr) allockind("free")

define void @f0() {
entry:
  %call.h2s = alloca i8, i64 1, align 1
  call void @llvm.memset.p0.i64(ptr %call.h2s, i8 0, i64 1, i1 false)
  %call.1 = call align 4 ptr @llvm.ptrmask.p0.i64(ptr nofree %call.h2s, i64 noundef -4)
  store i8 0, ptr %call.1, align 4
  ret void
}

declare void @llvm.memset.p0.i64(ptr writeonly captures(none), i8, i64, i1 immarg) nocallback nofree nounwind willreturn memory(argmem: write)
