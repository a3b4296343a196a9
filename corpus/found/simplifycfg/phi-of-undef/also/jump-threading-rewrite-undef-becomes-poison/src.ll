define i32 @f1(i32 %x, i1 %c) {
entry:
  br i1 %c, label %bb, label %bb.1

bb:
  br label %bb.1

bb.1:
  %phi = phi i32 [ undef, %entry ], [ %x, %bb ]
  ret i32 %phi
}
