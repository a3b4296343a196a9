declare ptr @calloc(i64, i64) allockind("alloc,zeroed") allocsize(0,1)

declare void @free(ptr) allockind("free")

define i8 @f2() {
entry:
  %call.h2s = alloca i8, i64 0, align 1
  call void @llvm.memset.p0.i64(ptr %call.h2s, i8 0, i64 0, i1 false)
  %ptrtoaddr = ptrtoaddr ptr %call.h2s to i64
  %trunc = trunc i64 %ptrtoaddr to i8
  ret i8 %trunc
}

declare void @llvm.memset.p0.i64(ptr writeonly captures(none), i8, i64, i1 immarg) nocallback nofree nounwind willreturn memory(argmem: write)
