; A `...` goes unless a call passes something for it, or the body reads it.
; passes: arguments
; keep: @printf(i32 7)
; keep: call void @llvm.va_start
declare void @printf(...)
declare void @unprototyped(...)
declare void @llvm.va_start.p0(ptr)

define void @reads(...) {
  %list = alloca ptr
  call void @llvm.va_start.p0(ptr %list)
  ret void
}

define void @ignores(ptr %callee, ...) {
  call void (...) @printf(i32 7)
  call void (...) @unprototyped(i32 1)
  call void (...) %callee()
  ret void
}
