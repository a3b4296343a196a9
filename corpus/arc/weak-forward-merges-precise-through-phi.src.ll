; expect: unsound
; why: The first retain belongs to the precise release, though forwarding the weak load makes %same a copy of %x.
declare ptr @llvm.objc.retain(ptr)
declare void @llvm.objc.release(ptr)
declare ptr @llvm.objc.loadWeakRetained(ptr)
declare ptr @llvm.objc.storeWeak(ptr, ptr)
declare void @work()

@w = global ptr null

define void @f(ptr %x, i1 %c) {
entry:
  call ptr @llvm.objc.retain(ptr %x)
  br i1 %c, label %weak, label %strong
weak:
  call ptr @llvm.objc.storeWeak(ptr @w, ptr %x)
  %loaded = call ptr @llvm.objc.loadWeakRetained(ptr @w)
  br label %join
strong:
  call ptr @llvm.objc.retain(ptr %x)
  br label %join
join:
  %same = phi ptr [ %loaded, %weak ], [ %x, %strong ]
  call void @work()
  call void @work()
  call ptr @llvm.objc.retain(ptr %same)
  call void @llvm.objc.release(ptr %x)
  call void @llvm.objc.release(ptr %same), !clang.imprecise_release !0
  call void @llvm.objc.release(ptr %same), !clang.imprecise_release !0
  ret void
}

!0 = !{}
