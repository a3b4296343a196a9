declare void @llvm.lifetime.start.p0(ptr captures(none)) nocallback nofree nosync nounwind willreturn memory(argmem: readwrite)

define i8 @f6() {
entry:
  ret i8 poison
}
