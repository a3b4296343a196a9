declare void @llvm.lifetime.start.p0(ptr captures(none)) nocallback nofree nosync nounwind willreturn memory(argmem: readwrite)

define void @f0(i1 %c) {
entry:
  %alloca.2 = alloca i8, align 1
  br i1 %c, label %bb.1, label %bb

common.ret:
  ret void

bb:
  store i8 0, ptr %alloca.2, align 1
  br label %common.ret

bb.1:
  call void @llvm.lifetime.start.p0(ptr %alloca.2)
  br label %common.ret
}
