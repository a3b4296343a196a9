declare ptr @llvm.objc.retain(ptr)
declare void @llvm.objc.release(ptr)
declare ptr @llvm.objc.autorelease(ptr)
declare ptr @make()

define internal void @swap(ptr %borrowed, ptr %owned) {
  call void @llvm.objc.release(ptr %owned)
  call ptr @llvm.objc.retain(ptr %borrowed)
  ret void
}

define void @f() {
  %x = call ptr @make()
  call void @swap(ptr %x, ptr %x)
  call void @llvm.objc.release(ptr %x)
  ret void
}
