declare ptr @llvm.objc.retain(ptr) nounwind

declare void @llvm.objc.release(ptr) nounwind

declare void @f0()

declare void @f(ptr)

define void @f1(ptr %p) {
entry:
  %call = call ptr @llvm.objc.retain(ptr %p)
  call void @f0()
  %gep = getelementptr i8, ptr %p, i64 8
  %load = load ptr, ptr %gep, align 8
  call void @f(ptr %load)
  call void @llvm.objc.release(ptr %p), !clang.imprecise_release !0
  ret void
}

!0 = !{}
