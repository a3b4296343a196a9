declare ptr @llvm.objc.autorelease(ptr) nounwind

declare ptr @llvm.objc.retain(ptr) nounwind

declare void @llvm.objc.release(ptr) nounwind

define void @f0(ptr %p, ptr %p.1) {
entry:
  call void @llvm.objc.release(ptr %p.1) nounwind, !clang.imprecise_release !0
  %call = tail call ptr @llvm.objc.retain(ptr %p) nounwind
  ret void
}

define void @f1(ptr %p) {
entry:
  call void @f0(ptr %p, ptr %p)
  ret void
}

!0 = !{}
