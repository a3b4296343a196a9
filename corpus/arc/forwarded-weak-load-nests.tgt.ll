declare ptr @llvm.objc.retain(ptr)
declare void @llvm.objc.release(ptr)
declare ptr @llvm.objc.loadWeakRetained(ptr)
declare void @work()
declare void @consume(ptr)

@w = global ptr null

define internal void @keep(ptr %x) {
  call ptr @llvm.objc.retain(ptr %x)
  ret void
}

define void @f() {
  %first = call ptr @llvm.objc.loadWeakRetained(ptr @w)
  call void @consume(ptr %first)
  call void @keep(ptr %first)
  call void @work()
  call void @llvm.objc.release(ptr %first)
  ret void
}
