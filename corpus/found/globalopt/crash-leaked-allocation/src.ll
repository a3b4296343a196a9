@g1 = internal global { i8, ptr } zeroinitializer

declare void @llvm.memcpy.p0.p0.i64(ptr writeonly captures(none), ptr readonly captures(none), i64, i1 immarg) nocallback nofree nounwind willreturn memory(argmem: readwrite)

declare ptr @f(i64) allockind("alloc,uninitialized")

declare ptr @f1(ptr returned)

define void @f10() {
entry:
  %call = call ptr @f(i64 0)
  %call.1 = call ptr @f1(ptr %call)
  call void @llvm.memcpy.p0.p0.i64(ptr @g1, ptr %call.1, i64 0, i1 false)
  ret void
}
