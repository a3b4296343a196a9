declare ptr @malloc(i64) allockind("alloc,uninitialized") allocsize(0)

declare ptr @llvm.ptrmask.p0.i64(ptr, i64) nocallback nofree nosync nounwind speculatable willreturn memory(none)

declare void @free(ptr) allockind("free")

define void @f6() {
entry:
  %call = call ptr @malloc(i64 1)
  %call.1 = call ptr @llvm.ptrmask.p0.i64(ptr %call, i64 -4)
  store i8 0, ptr %call.1, align 1
  call void @free(ptr %call)
  ret void
}
