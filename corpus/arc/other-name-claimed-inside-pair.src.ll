; expect: sound
; why: The claim of %y cannot count on the pair of %x even if they are the same object.
declare ptr @llvm.objc.retain(ptr)
declare void @llvm.objc.release(ptr)
declare ptr @llvm.objc.unsafeClaimAutoreleasedReturnValue(ptr)
declare void @work()

define void @f(ptr %x, ptr %y) {
  call ptr @llvm.objc.retain(ptr %x)
  call void @work()
  call ptr @llvm.objc.unsafeClaimAutoreleasedReturnValue(ptr %y)
  call void @llvm.objc.release(ptr %x), !clang.imprecise_release !0
  ret void
}

!0 = !{}
