declare void @llvm.memset.p0.i64(ptr writeonly captures(none), i8, i64, i1 immarg) nocallback nofree nounwind willreturn memory(argmem: write)

define void @f7(ptr %p) {
entry:
  call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 4, i1 false)
  ret void
}

define void @f5(ptr %p) {
entry:
  %alloca = alloca <2 x i32>, align 8
  store { <2 x i32> } { <2 x i32> poison }, ptr %p, align 8
  call void @f7(ptr %p)
  ret void
}

define <2 x i32> @f4(<2 x i32> %x) {
entry:
  %alloca = alloca <2 x i32>, align 8
  store <2 x i32> %x, ptr %alloca, align 8
  call void @f5(ptr %alloca)
  %load = load <2 x i32>, ptr %alloca, align 8
  ret <2 x i32> %load
}
