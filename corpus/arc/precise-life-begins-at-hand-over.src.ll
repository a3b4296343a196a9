; expect: sound
; why: The precise variable begins at the retainRV, and until then only counting calls touch %x.
declare ptr @llvm.objc.retain(ptr)
declare void @llvm.objc.release(ptr)
declare ptr @llvm.objc.autoreleaseReturnValue(ptr)
declare ptr @llvm.objc.retainAutoreleasedReturnValue(ptr)
declare void @work()

define void @f(ptr %x) {
  call ptr @llvm.objc.retain(ptr %x)
  call void @work()
  call void @work()
  call ptr @llvm.objc.autoreleaseReturnValue(ptr %x)
  call ptr @llvm.objc.retainAutoreleasedReturnValue(ptr %x)
  call void @llvm.objc.release(ptr %x)
  ret void
}
