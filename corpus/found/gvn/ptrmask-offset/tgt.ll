declare noalias ptr @malloc(i64) allockind("alloc,uninitialized")

declare ptr @llvm.ptrmask.p0.i64(ptr, i64) nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)

define i32 @f0() {
entry:
  %call = call ptr @malloc(i64 4)
  store i32 0, ptr %call, align 4
  %gep = getelementptr i8, ptr %call, i64 -1
  %call.1 = call ptr @llvm.ptrmask.p0.i64(ptr %gep, i64 -16)
  %gep.2 = getelementptr i8, ptr %call.1, i64 16
  ret i32 undef
}
