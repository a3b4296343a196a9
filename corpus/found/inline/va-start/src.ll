declare void @llvm.va_start.p0(ptr) mustprogress nocallback nofree nosync nounwind willreturn

define void @f2(ptr %p, ...) {
entry:
  %cmp = icmp eq ptr %p, null
  br i1 %cmp, label %bb.1, label %bb

bb:
  ret void

bb.1:
  call void @llvm.va_start.p0(ptr null)
  ret void
}

define void @f1(ptr %p) {
entry:
  call void (ptr, ...) @f2(ptr nonnull %p)
  ret void
}
