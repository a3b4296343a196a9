; passes: basic-blocks
; keep: store i8 1
; keep: store i8 3
define i8 @f(ptr %p, i8 %x) {
entry:
  switch i8 %x, label %other [ i8 1, label %one  i8 2, label %exit  i8 3, label %three ], !prof !0
other:
  br label %exit
one:
  store i8 1, ptr %p
  br label %three
three:
  %v = phi i8 [ 0, %entry ], [ 1, %one ]
  store i8 3, ptr %p
  br label %exit
exit:
  ret i8 %x
}

!0 = !{!"branch_weights", i32 1, i32 2, i32 3, i32 4}
