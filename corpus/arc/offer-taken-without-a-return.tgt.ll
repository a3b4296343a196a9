declare void @llvm.objc.release(ptr)
declare ptr @llvm.objc.autoreleaseReturnValue(ptr)
declare ptr @llvm.objc.retainAutoreleasedReturnValue(ptr)
declare void @use(ptr)
declare ptr @make()

define internal void @offer(ptr %x) {
  call void @use(ptr %x)
  call ptr @llvm.objc.autoreleaseReturnValue(ptr %x)
  ret void
}

define void @f() {
  %x = call ptr @make()
  call void @offer(ptr %x)
  %y = call ptr @llvm.objc.retainAutoreleasedReturnValue(ptr %x)
  call void @llvm.objc.release(ptr %y)
  ret void
}
