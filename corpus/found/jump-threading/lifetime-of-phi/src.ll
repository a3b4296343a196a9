declare void @llvm.lifetime.end.p0(ptr captures(none)) mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: readwrite)

define void @f0(i8 %x) {
entry:
  %cmp = icmp eq i8 %x, 0
  br i1 %cmp, label %bb, label %bb.1

bb:
  call void @f0(i8 0)
  br label %bb.1

bb.1:
  %alloca = alloca { i3, i3 }, align 1
  br i1 %cmp, label %bb.2, label %bb.3

bb.2:
  br label %bb.3

bb.3:
  call void @llvm.lifetime.end.p0(ptr %alloca)
  ret void
}
