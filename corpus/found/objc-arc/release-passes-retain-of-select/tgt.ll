declare ptr @llvm.objc.retain(ptr returned) nounwind

declare ptr @llvm.objc.retainAutoreleasedReturnValue(ptr) nounwind

declare void @f()

declare void @llvm.objc.release(ptr) nounwind

define void @f0(ptr %p) {
entry:
  %0 = tail call ptr @llvm.objc.retain(ptr %p) nounwind
  call void @f()
  %select = select i1 true, ptr %p, ptr null
  call void @llvm.objc.release(ptr %p) nounwind, !clang.imprecise_release !0
  %cmp = icmp eq ptr null, null
  %1 = tail call ptr @llvm.objc.retain(ptr %select) nounwind
  call void @llvm.objc.release(ptr %select) nounwind
  ret void
}

!0 = !{}
