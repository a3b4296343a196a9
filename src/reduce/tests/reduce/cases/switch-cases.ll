; passes: simplify-cfg
; keep: i8 2, label
; keep: [ 5,
; keep: [ 6,
define i8 @f(i8 %x) {
entry:
  switch i8 %x, label %exit [ i8 1, label %exit  i8 2, label %hop  i8 3, label %hop ]
hop:
  br label %again
again:
  br label %exit
exit:
  %r = phi i8 [ 5, %entry ], [ 5, %entry ], [ 6, %again ]
  ret i8 %r
}
