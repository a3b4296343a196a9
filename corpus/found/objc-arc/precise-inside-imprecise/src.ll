declare ptr @llvm.objc.retain(ptr) nounwind

declare ptr @llvm.objc.retainAutoreleasedReturnValue(ptr) nounwind

declare void @f()

declare void @llvm.objc.release(ptr) nounwind

declare void @f2()

define void @f0(ptr %p) {
entry:
  %call = call ptr @llvm.objc.retainAutoreleasedReturnValue(ptr %p)
  %call.1 = call ptr @llvm.objc.retain(ptr %p)
  call void @f()
  call void @f2()
  call void @llvm.objc.release(ptr %p)
  call void @llvm.objc.release(ptr %p), !clang.imprecise_release !0
  ret void
}

!0 = !{}
