declare ptr @llvm.objc.retain(ptr) nounwind

declare ptr @llvm.objc.retainAutoreleasedReturnValue(ptr) nounwind

declare void @f()

declare void @llvm.objc.release(ptr) nounwind

define void @f0(ptr %p) {
entry:
  %call = call ptr @llvm.objc.retainAutoreleasedReturnValue(ptr %p)
  call void @f()
  %select = select i1 true, ptr %p, ptr null
  %call.1 = call ptr @llvm.objc.retain(ptr %select)
  %cmp = icmp eq ptr null, null
  call void @llvm.objc.release(ptr %p), !clang.imprecise_release !0
  call void @llvm.objc.release(ptr %select)
  ret void
}

!0 = !{}
