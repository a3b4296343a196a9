define i32 @f4(i1 %c) {
entry:
  br label %bb

bb:
  %add = add i32 0, poison
  br i1 %c, label %bb.2, label %bb.1

bb.1:
  br label %bb.2

bb.2:
  %phi = phi i32 [ undef, %bb ], [ %add, %bb.1 ]
  ret i32 %phi
}
