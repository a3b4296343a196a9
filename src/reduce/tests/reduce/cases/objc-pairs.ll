; A retain goes with a release of the same object, and a pool's push with its pop.
; passes: objc-pairs
; keep: call void @llvm.objc.release(ptr %q)
declare ptr @llvm.objc.retain(ptr)
declare void @llvm.objc.release(ptr)
declare ptr @llvm.objc.autoreleasePoolPush()
declare void @llvm.objc.autoreleasePoolPop(ptr)
declare void @use(ptr)

define void @f(ptr %p, ptr %q) {
  %pool = call ptr @llvm.objc.autoreleasePoolPush()
  %held = call ptr @llvm.objc.retain(ptr %p)
  call ptr @llvm.objc.retain(ptr %q)
  call void @use(ptr %held)
  call void @llvm.objc.release(ptr %held)
  call void @llvm.objc.release(ptr %q)
  call void @llvm.objc.autoreleasePoolPop(ptr %pool)
  ret void
}
