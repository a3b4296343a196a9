declare ptr @f(i64, i64) allockind("alloc,zeroed") allocsize(0,1)

declare void @f1()

define void @f0() {
entry:
  %call.h2s = alloca i8, i64 1, align 1
  call void @llvm.memset.p0.i64(ptr %call.h2s, i8 0, i64 1, i1 false)
  call void @f1() [ "note"(ptr %call.h2s) ]
  ret void
}

declare void @llvm.memset.p0.i64(ptr writeonly captures(none), i8, i64, i1 immarg) nocallback nofree nounwind willreturn memory(argmem: write)
