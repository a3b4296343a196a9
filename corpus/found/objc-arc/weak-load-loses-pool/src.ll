declare ptr @llvm.objc.retain(ptr) nounwind

declare ptr @llvm.objc.initWeak(ptr, ptr) nounwind

declare ptr @llvm.objc.loadWeak(ptr) nounwind

declare void @f()

define ptr @f2(ptr %p, ptr %p.1) {
entry:
  %call = call ptr @llvm.objc.initWeak(ptr %p.1, ptr %p)
  %call.2 = call ptr @llvm.objc.loadWeak(ptr %p.1)
  call void @f()
  %call.3 = call ptr @llvm.objc.retain(ptr %call.2)
  ret ptr %p
}
