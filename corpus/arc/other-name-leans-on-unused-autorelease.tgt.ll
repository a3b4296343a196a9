declare ptr @llvm.objc.retain(ptr)
declare void @llvm.objc.release(ptr)
declare ptr @llvm.objc.autorelease(ptr)
declare ptr @llvm.objc.initWeak(ptr, ptr)
declare void @llvm.objc.destroyWeak(ptr)
declare void @work()
declare void @use(ptr)

define void @f(ptr %x, ptr %y) {
  call ptr @llvm.objc.retain(ptr %y)
  call void @llvm.objc.release(ptr %y)
  call void @work()
  call void @use(ptr %y)
  ret void
}
