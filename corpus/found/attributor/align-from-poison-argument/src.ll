declare void @llvm.memcpy.p0.p0.i64(ptr writeonly captures(none), ptr readonly captures(none), i64, i1 immarg) nocallback nofree nounwind willreturn memory(argmem: readwrite)

define void @f6(ptr %p) {
entry:
  store [1 x i32] zeroinitializer, ptr %p, align 1
  call void @llvm.memcpy.p0.p0.i64(ptr null, ptr align 16 %p, i64 0, i1 false)
  ret void
}
