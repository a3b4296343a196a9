declare ptr @llvm.objc.retain(ptr)
declare void @llvm.objc.release(ptr)
declare ptr @llvm.objc.autorelease(ptr)
declare void @work()

define void @f(ptr %x, i1 %c) {
  call void @work()
  call void @work()
  ret void
}
