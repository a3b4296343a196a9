@g9 = external global i8

declare void @llvm.memmove.p0.p0.i64(ptr writeonly captures(none), ptr readonly captures(none), i64, i1 immarg) nocallback nofree nounwind willreturn memory(argmem: readwrite)

define internal void @f(ptr %p) {
entry:
  call void @llvm.memmove.p0.p0.i64(ptr @g9, ptr %p, i64 0, i1 false)
  ret void
}

define void @f1() {
entry:
  %alloca = alloca i8, align 16
  call void @f(ptr %alloca)
  ret void
}
