declare ptr @llvm.objc.retain(ptr returned) nounwind

declare ptr @llvm.objc.retainAutoreleasedReturnValue(ptr) nounwind

declare void @f()

declare void @llvm.objc.release(ptr) nounwind

declare void @f2()

define void @f0(ptr %p) {
entry:
  call void @f()
  call void @f2()
  ret void
}
