; passes: simplify-conditionals-true, simplify-conditionals-false, unreachable-basic-blocks
; keep: store i8 2
define i8 @f(ptr %p, i1 %a, i1 %b) {
entry:
  br i1 %a, label %inner, label %exit
inner:
  br i1 %b, label %one, label %two
one:
  store i8 1, ptr %p
  br label %exit
two:
  store i8 2, ptr %p
  br label %exit
exit:
  %r = phi i8 [ 0, %entry ], [ 1, %one ], [ 2, %two ], [ 3, %island ]
  ret i8 %r
island:
  br label %exit
}
