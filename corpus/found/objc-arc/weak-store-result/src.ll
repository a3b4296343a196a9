declare ptr @llvm.objc.retain(ptr) nounwind

declare ptr @llvm.objc.autorelease(ptr) nounwind

declare void @f()

declare ptr @llvm.objc.storeWeak(ptr, ptr) nounwind

declare ptr @llvm.objc.loadWeakRetained(ptr) nounwind

define ptr @f2(ptr %p, ptr %p.1) {
entry:
  %call = call ptr @llvm.objc.retain(ptr %p)
  call void @f()
  %call.2 = call ptr @llvm.objc.storeWeak(ptr %p.1, ptr %p)
  %call.3 = call ptr @llvm.objc.loadWeakRetained(ptr %p.1)
  %call.4 = call ptr @llvm.objc.autorelease(ptr %call.3)
  ret ptr %p
}
