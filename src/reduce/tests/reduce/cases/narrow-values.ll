; `i16` stays, because the cases of a switch might collide.
; passes: narrow-types
; keep: mul
define i64 @wide(i64 noundef %x, i32 %y) {
  %extended = sext i32 %y to i64
  %product = mul nsw i64 %x, %extended
  %r = call i64 @wide(i64 %product, i32 %y)
  %high = lshr i64 %r, 4294967297
  ret i64 %high
}

define i1 @others(ptr %p, double %d, i16 %s) {
entry:
  %v = load <4 x i8>, ptr %p
  %w = add <4 x i8> %v, <i8 5, i8 6, i8 7, i8 8>
  store <4 x i8> %w, ptr %p
  %half = fmul double %d, 0.5
  %less = fcmp olt double %half, 0.0
  switch i16 %s, label %exit [ i16 256, label %exit ]
exit:
  ret i1 %less
}
