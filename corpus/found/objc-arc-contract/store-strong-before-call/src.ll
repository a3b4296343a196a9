declare ptr @llvm.objc.retain(ptr returned) nounwind

declare void @f()

declare void @llvm.objc.release(ptr) nounwind

define void @f2(ptr %p) {
entry:
  %call = call ptr @llvm.objc.retain(ptr null)
  %load = load ptr, ptr %p, align 8
  store ptr null, ptr %p, align 8
  call void @f()
  call void @llvm.objc.release(ptr %load)
  ret void
}
