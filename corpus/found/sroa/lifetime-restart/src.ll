declare void @llvm.lifetime.start.p0(ptr captures(none)) nocallback nofree nosync nounwind willreturn memory(argmem: readwrite)

define i8 @f6() {
entry:
  %alloca = alloca i8, align 1
  call void @llvm.lifetime.start.p0(ptr %alloca)
  store i8 poison, ptr %alloca, align 1
  call void @llvm.lifetime.start.p0(ptr %alloca)
  %load = load i8, ptr %alloca, align 1
  ret i8 %load
}
