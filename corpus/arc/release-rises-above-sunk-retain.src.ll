; expect: unsound
; why: Until its sunk retain, only the field of %p holds %new, so the release of %p cannot rise above that.
declare ptr @llvm.objc.retain(ptr)
declare void @llvm.objc.release(ptr)
declare ptr @make()

define void @f(ptr nonnull %p, ptr %other) {
  call ptr @llvm.objc.retain(ptr %p)
  %new = call ptr @make()
  %field = getelementptr i8, ptr %p, i64 8
  %old = load ptr, ptr %field
  call ptr @llvm.objc.retain(ptr %new)
  store ptr %new, ptr %field
  call ptr @llvm.objc.retain(ptr %other)
  call void @llvm.objc.release(ptr %old), !clang.imprecise_release !0
  call void @llvm.objc.release(ptr %new)
  call void @llvm.objc.release(ptr %other)
  call void @llvm.objc.release(ptr %p), !clang.imprecise_release !0
  ret void
}

!0 = !{}
