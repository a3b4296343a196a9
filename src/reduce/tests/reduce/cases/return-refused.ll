; Nothing changes: `sret`, a kernel, either end of a `musttail` call, and a token.
; passes: instructions-to-return, arguments-to-return
declare token @llvm.experimental.convergence.entry()

define void @structure(ptr sret(i32) %out, i32 %x) {
  %y = add i32 %x, 1
  store i32 %y, ptr %out
  ret void
}

define amdgpu_kernel void @kernel(ptr %p) {
  %v = load i32, ptr %p
  store i32 %v, ptr %p
  ret void
}

define i8 @tail_caller(i32 %x) {
  %y = add i32 %x, 1
  %r = musttail call i8 @tail_callee(i32 %y)
  ret i8 %r
}

define i8 @tail_callee(i32 %x) {
  %y = add i32 %x, 1
  %r = trunc i32 %y to i8
  ret i8 %r
}

define void @token() convergent {
  %t = call token @llvm.experimental.convergence.entry()
  fence acquire
  ret void
}
