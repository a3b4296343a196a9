; expect: unsound
; why: If both arguments are one object, the release that replaces the autorelease frees it before %borrowed is retained.
declare ptr @llvm.objc.retain(ptr)
declare void @llvm.objc.release(ptr)
declare ptr @llvm.objc.autorelease(ptr)
declare ptr @make()

define internal void @swap(ptr %borrowed, ptr %owned) {
  call ptr @llvm.objc.retain(ptr %owned)
  call ptr @llvm.objc.autorelease(ptr %owned)
  call ptr @llvm.objc.retain(ptr %borrowed)
  call void @llvm.objc.release(ptr %owned)
  ret void
}

define void @f() {
  %x = call ptr @make()
  call void @swap(ptr %x, ptr %x)
  call void @llvm.objc.release(ptr %x)
  ret void
}
