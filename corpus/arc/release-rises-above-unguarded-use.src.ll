; expect: unsound
; why: Once %p.1 has lost its pair, only the field of %p holds it, so the release of %p cannot rise above @f3.
declare ptr @llvm.objc.retain(ptr) nounwind

declare void @f()

declare void @f3(ptr)

declare void @llvm.objc.release(ptr) nounwind

define void @f0(ptr %p, ptr %p.1) {
entry:
  %call = call ptr @llvm.objc.retain(ptr %p)
  call void @f()
  %call.2 = call ptr @llvm.objc.retain(ptr %p.1)
  %load = load ptr, ptr %p, align 8
  store ptr %p.1, ptr %p, align 8
  call void @f3(ptr %p.1)
  call void @llvm.objc.release(ptr %load), !clang.imprecise_release !0
  call void @llvm.objc.release(ptr %p), !clang.imprecise_release !0
  call void @llvm.objc.release(ptr %p.1), !clang.imprecise_release !0
  ret void
}

!0 = !{}
