declare void @llvm.lifetime.start.p0(ptr captures(none)) mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: readwrite)

define void @f0(i1 %c) {
entry:
  br i1 %c, label %bb.1, label %bb

bb:
  %alloca = alloca i8, align 1
  store i8 0, ptr %alloca, align 1
  ret void

bb.1:
  %alloca.2 = alloca i8, align 1
  call void @llvm.lifetime.start.p0(ptr %alloca.2)
  ret void
}
