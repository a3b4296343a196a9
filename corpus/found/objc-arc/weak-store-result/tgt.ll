declare ptr @llvm.objc.retain(ptr returned) nounwind

declare ptr @llvm.objc.autorelease(ptr returned) nounwind

declare void @f()

declare ptr @llvm.objc.storeWeak(ptr, ptr) nounwind

declare ptr @llvm.objc.loadWeakRetained(ptr) nounwind

define ptr @f2(ptr %p, ptr %p.1) {
entry:
  %0 = tail call ptr @llvm.objc.retain(ptr %p) nounwind
  call void @f()
  %call.2 = call ptr @llvm.objc.storeWeak(ptr %p.1, ptr %p)
  call void @llvm.objc.release(ptr %p) nounwind, !clang.imprecise_release !0
  %1 = tail call ptr @llvm.objc.retain(ptr %call.2)
  ret ptr %p
}

declare void @llvm.objc.release(ptr) nounwind

!0 = !{}
