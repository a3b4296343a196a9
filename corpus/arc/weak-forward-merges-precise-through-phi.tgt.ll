declare ptr @llvm.objc.retain(ptr)
declare void @llvm.objc.release(ptr)
declare ptr @llvm.objc.loadWeakRetained(ptr)
declare ptr @llvm.objc.storeWeak(ptr, ptr)
declare void @work()

@w = global ptr null

define void @f(ptr %x, i1 %c) {
entry:
  br i1 %c, label %weak, label %strong
weak:
  call ptr @llvm.objc.storeWeak(ptr @w, ptr %x)
  br label %join
strong:
  br label %join
join:
  call void @work()
  call void @work()
  ret void
}
