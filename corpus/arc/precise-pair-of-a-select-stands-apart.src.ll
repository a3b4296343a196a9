; expect: sound
; why: The precise release belongs to the retain of %same, so it promises nothing of the calls before that.
declare ptr @llvm.objc.retain(ptr)
declare void @llvm.objc.release(ptr)
declare ptr @llvm.objc.autorelease(ptr)
declare void @work()

define void @f(ptr %x, i1 %c) {
  call ptr @llvm.objc.retain(ptr %x)
  call void @work()
  call void @work()
  %same = select i1 %c, ptr %x, ptr null
  call ptr @llvm.objc.retain(ptr %same)
  call ptr @llvm.objc.autorelease(ptr %x)
  call void @llvm.objc.release(ptr %same)
  ret void
}
