; Field numbers, masks, cases and immediates stay.
; passes: operands-zero
declare i8 @llvm.abs.i8(i8, i1)

define i8 @f(ptr %p, i8 %x, <2 x i8> %v) {
entry:
  %field = getelementptr { i8, [4 x i8] }, ptr %p, i64 1, i32 1, i64 2
  %swapped = shufflevector <2 x i8> %v, <2 x i8> %v, <2 x i32> <i32 1, i32 0>
  %abs = call i8 @llvm.abs.i8(i8 %x, i1 true)
  switch i8 %abs, label %exit [ i8 1, label %exit ]
exit:
  %r = phi i8 [ %x, %entry ], [ %x, %entry ]
  ret i8 %r
}
