; expect: unsound
; why: The last release is precise, so %x must be alive at the second @work, whichever retain it is matched with.
define void @f(ptr %x) {
entry:
  call ptr @llvm.objc.retain(ptr %x)
  call void @work()
  call void @work()
  br label %next
next:
  call ptr @llvm.objc.retain(ptr %x)
  call ptr @llvm.objc.autorelease(ptr %x)
  call void @llvm.objc.release(ptr %x)
  ret void
}

declare void @work()
declare ptr @llvm.objc.retain(ptr)
declare ptr @llvm.objc.autorelease(ptr)
declare void @llvm.objc.release(ptr)
