define void @f0(ptr %p, i8 %x, ptr %p.1) {
entry:
  store i8 %x, ptr %p, align 1
  %0 = load i32, ptr %p, align 2
  store i32 %0, ptr %p.1, align 2
  ret void
}

declare void @llvm.memmove.p0.p0.i64(ptr writeonly captures(none), ptr readonly captures(none), i64, i1 immarg) nocallback nofree nounwind willreturn memory(argmem: readwrite)
