declare ptr @llvm.objc.retain(ptr)
declare void @llvm.objc.release(ptr)
declare void @work()
declare void @consume(ptr)

define void @f(ptr %p, i8 %way) {
  %leaves = icmp eq i8 %way, 3
  br i1 %leaves, label %early, label %main
early:
  call void @llvm.objc.release(ptr %p)
  ret void
main:
  call ptr @llvm.objc.retain(ptr %p)
  call void @take(ptr %p)
  call void @work()
  %same = select i1 %leaves, ptr null, ptr %p
  call ptr @llvm.objc.retain(ptr %same)
  call void @consume(ptr %same)
  call void @llvm.objc.release(ptr %p)
  ret void
}

define internal void @take(ptr %p) {
  call void @llvm.objc.release(ptr %p)
  ret void
}
