declare ptr @llvm.objc.retain(ptr)
declare void @llvm.objc.release(ptr)
declare ptr @make()

define void @f(ptr nonnull %p, ptr %other) {
  call ptr @llvm.objc.retain(ptr %p)
  %new = call ptr @make()
  %field = getelementptr i8, ptr %p, i64 8
  %old = load ptr, ptr %field
  store ptr %new, ptr %field
  call ptr @llvm.objc.retain(ptr %other)
  call void @llvm.objc.release(ptr %p), !clang.imprecise_release !0
  call ptr @llvm.objc.retain(ptr %new)
  call void @llvm.objc.release(ptr %old), !clang.imprecise_release !0
  call void @llvm.objc.release(ptr %new)
  call void @llvm.objc.release(ptr %other)
  ret void
}

!0 = !{}
