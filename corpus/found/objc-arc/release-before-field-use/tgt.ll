declare ptr @llvm.objc.retain(ptr returned) nounwind

declare void @llvm.objc.release(ptr) nounwind

declare void @f0()

declare void @f(ptr)

define void @f1(ptr %p) {
entry:
  %0 = tail call ptr @llvm.objc.retain(ptr %p) nounwind
  call void @f0()
  %gep = getelementptr i8, ptr %p, i64 8
  %load = load ptr, ptr %gep, align 8
  call void @llvm.objc.release(ptr %p) nounwind, !clang.imprecise_release !0
  call void @f(ptr %load)
  ret void
}

!0 = !{}
