; A phi is returned after the other phis and the pad, and an `invoke` becomes a call. This pad's
; own value is a token, which cannot be returned.
; passes: instructions-to-return
; keep: %second = phi
; keep: %e = landingpad
; keep: %r =
declare i32 @g()
declare i32 @personality(...)

define void @phi_in_pad(ptr %p) personality ptr @personality {
entry:
  invoke void @phi_in_pad(ptr %p) to label %ok unwind label %pad
ok:
  ret void
pad:
  %first = phi i8 [ 1, %entry ]
  %second = phi i16 [ 2, %entry ]
  %e = landingpad token cleanup
  store i8 %first, ptr %p
  unreachable
}

define void @invoked(ptr %p) personality ptr @personality {
entry:
  %r = invoke i32 @g() to label %ok unwind label %pad
ok:
  store i32 %r, ptr %p
  ret void
pad:
  %lost = landingpad i32 cleanup
  resume i32 %lost
}
