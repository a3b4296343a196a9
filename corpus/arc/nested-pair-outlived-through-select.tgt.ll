declare ptr @llvm.objc.retain(ptr)
declare void @llvm.objc.release(ptr)
declare void @work()

define void @f(ptr %p) {
  call ptr @llvm.objc.retain(ptr %p)
  call void @take(ptr %p)
  call void @work()
  %same = select i1 false, ptr null, ptr %p
  call ptr @llvm.objc.retain(ptr %same)
  call void @llvm.objc.release(ptr %p)
  ret void
}

define internal void @take(ptr %p) {
  call void @llvm.objc.release(ptr %p)
  ret void
}
