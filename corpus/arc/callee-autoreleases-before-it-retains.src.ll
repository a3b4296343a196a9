; expect: sound
; why: The callee gives up a reference before it retains its other parameter, so a run in which both are one object without another owner is ill-defined.
declare ptr @llvm.objc.autorelease(ptr) nounwind

declare ptr @llvm.objc.retain(ptr) nounwind

declare void @llvm.objc.release(ptr) nounwind

define void @f0(ptr %p, ptr %p.1) {
entry:
  %call = call ptr @llvm.objc.autorelease(ptr %p.1)
  %call.2 = call ptr @llvm.objc.retain(ptr %p)
  ret void
}

define void @f1(ptr %p) {
entry:
  %call = call ptr @llvm.objc.retain(ptr %p)
  call void @f0(ptr %p, ptr %p)
  call void @llvm.objc.release(ptr %p), !clang.imprecise_release !0
  ret void
}

!0 = !{}
