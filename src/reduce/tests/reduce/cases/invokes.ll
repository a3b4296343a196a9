; passes: invokes, operand-bundles
; keep: "deopt"
declare i32 @g()
declare i32 @personality(...)

define i32 @f() personality ptr @personality {
entry:
  %r = invoke i32 @g() [ "note"(i8 1), "deopt"(i8 2) ] to label %ok unwind label %pad
ok:
  ret i32 %r
pad:
  %e = landingpad i32 cleanup
  resume i32 %e
}
