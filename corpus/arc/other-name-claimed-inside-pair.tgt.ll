declare ptr @llvm.objc.retain(ptr)
declare void @llvm.objc.release(ptr)
declare ptr @llvm.objc.unsafeClaimAutoreleasedReturnValue(ptr)
declare void @work()

define void @f(ptr %x, ptr %y) {
  call void @work()
  call ptr @llvm.objc.unsafeClaimAutoreleasedReturnValue(ptr %y)
  ret void
}
