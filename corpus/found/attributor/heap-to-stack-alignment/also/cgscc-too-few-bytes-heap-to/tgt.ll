declare ptr @malloc(i64) allockind("alloc,uninitialized") allocsize(0)

declare ptr @llvm.ptrmask.p0.i64(ptr, i64) nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)

declare void @free(ptr) allockind("free")

define void @f6() {
entry:
  %call.h2s = alloca i8, i64 1, align 1
  %call.1 = call align 4 ptr @llvm.ptrmask.p0.i64(ptr nofree %call.h2s, i64 noundef -4)
  store i8 0, ptr %call.1, align 4
  ret void
}
