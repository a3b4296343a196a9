; No operand becomes `null` or zero where that is undefined, and one that was becomes a parameter.
; An indirect call loses its arguments.
; keep: store volatile
; keep: udiv
; keep: = call
define void @f(ptr %callee, i32 %x) {
  %r = call i32 %callee(i32 %x, ptr nonnull %callee)
  %q = udiv i32 %r, %x
  store volatile i32 %q, ptr null
  ret void
}
