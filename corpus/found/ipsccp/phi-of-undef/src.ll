define <4 x i32> @f6(i1 %c) {
entry:
  br i1 %c, label %bb, label %bb.1

bb:
  br label %bb.1

bb.1:
  %phi = phi <4 x i32> [ undef, %entry ], [ <i32 poison, i32 -2147483648, i32 1073741824, i32 71>, %bb ]
  ret <4 x i32> %phi
}
