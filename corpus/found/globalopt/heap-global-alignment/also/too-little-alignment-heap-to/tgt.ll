@g6.body = internal unnamed_addr global [4 x i8] undef

define void @f4() local_unnamed_addr {
entry:
  call void @llvm.memset.p0.i64(ptr @g6.body, i8 0, i64 4, i1 false)
  %load.1 = load i32, ptr @g6.body, align 16
  ret void
}

declare void @llvm.memset.p0.i64(ptr writeonly captures(none), i8, i64, i1 immarg) nocallback nofree nounwind willreturn memory(argmem: write)
