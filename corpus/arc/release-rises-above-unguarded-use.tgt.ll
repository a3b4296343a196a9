declare ptr @llvm.objc.retain(ptr) nounwind

declare void @f()

declare void @f3(ptr)

declare void @llvm.objc.release(ptr) nounwind

define void @f0(ptr %p, ptr %p.1) {
entry:
  %0 = tail call ptr @llvm.objc.retain(ptr %p) nounwind
  call void @f()
  %load = load ptr, ptr %p, align 8
  store ptr %p.1, ptr %p, align 8
  call void @llvm.objc.release(ptr %p) nounwind, !clang.imprecise_release !0
  call void @f3(ptr %p.1)
  call void @llvm.objc.release(ptr %load) nounwind, !clang.imprecise_release !0
  ret void
}

!0 = !{}
