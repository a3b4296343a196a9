define i32 @f1(i32 %x, i1 %c) {
entry:
  br i1 %c, label %bb.1, label %bb.1

bb.1:
  %phi = phi i32 [ %x, %entry ], [ %x, %entry ]
  ret i32 %phi
}
