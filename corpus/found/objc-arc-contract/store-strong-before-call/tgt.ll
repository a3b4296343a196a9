declare ptr @llvm.objc.retain(ptr returned) nounwind

declare void @f()

declare void @llvm.objc.release(ptr) nounwind

define void @f2(ptr %p) {
entry:
  tail call void @llvm.objc.storeStrong(ptr %p, ptr null) nounwind
  call void @f()
  ret void
}

declare void @llvm.objc.storeStrong(ptr, ptr) nounwind
