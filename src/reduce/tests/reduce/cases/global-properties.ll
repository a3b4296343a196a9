; A function and its calls lose their convention together. What the verifier demands stays.
; passes: global-values, global-objects, function-data, module-data
; keep: weak
source_filename = "a.c"
target datalayout = "e-i64:64"
target triple = "x86_64-unknown-linux-gnu"
module asm "nop"

$v = comdat any

@v = weak hidden unnamed_addr global i32 0, section "data", comdat, align 16
@tls = internal thread_local global i32 0

declare i32 @personality(...)
declare ptr @llvm.threadlocal.address.p0(ptr)

define internal fastcc void @callee() gc "shadow-stack" prefix i32 1 personality ptr @personality {
  %p = call ptr @llvm.threadlocal.address.p0(ptr @tls)
  ret void
}

define dso_local void @caller() personality ptr @personality {
  invoke fastcc void @callee() to label %ok unwind label %pad
ok:
  ret void
pad:
  %e = landingpad i32 cleanup
  resume i32 %e
}
