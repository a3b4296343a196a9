define weak_odr i8 @f6(i8 returned %x) {
entry:
  ret i8 0
}

define i8 @f4(i1 %c, i8 %x, i1 noundef %c.1) {
entry:
  br i1 %c.1, label %bb.2, label %bb

bb:
  br label %bb.2

bb.2:
  %phi = phi i8 [ 0, %bb ], [ %x, %entry ]
  %select = select i1 %c, i8 %phi, i8 0
  %call = call i8 @f6(i8 %select)
  ret i8 %x
}
