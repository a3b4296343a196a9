declare ptr @llvm.objc.retain(ptr returned) nounwind

declare ptr @llvm.objc.initWeak(ptr, ptr) nounwind

declare ptr @llvm.objc.loadWeak(ptr) nounwind

declare void @f()

define ptr @f2(ptr %p, ptr %p.1) {
entry:
  %call = call ptr @llvm.objc.initWeak(ptr %p.1, ptr %p)
  call void @f()
  %call.3 = tail call ptr @llvm.objc.retain(ptr %p) nounwind
  ret ptr %p
}
