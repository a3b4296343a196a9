; expect: sound
; why: Only an unread weak variable uses %x, so %y cannot count on the pool even if it is the same object.
declare ptr @llvm.objc.retain(ptr)
declare void @llvm.objc.release(ptr)
declare ptr @llvm.objc.autorelease(ptr)
declare ptr @llvm.objc.initWeak(ptr, ptr)
declare void @llvm.objc.destroyWeak(ptr)
declare void @work()
declare void @use(ptr)

define void @f(ptr %x, ptr %y) {
  %slot = alloca ptr
  call ptr @llvm.objc.retain(ptr %x)
  call ptr @llvm.objc.autorelease(ptr %x)
  call ptr @llvm.objc.initWeak(ptr %slot, ptr %x)
  call void @llvm.objc.destroyWeak(ptr %slot)
  call ptr @llvm.objc.retain(ptr %y)
  call void @llvm.objc.release(ptr %y)
  call void @work()
  call void @use(ptr %y)
  ret void
}
