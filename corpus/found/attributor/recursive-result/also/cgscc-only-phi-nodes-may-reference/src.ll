declare i8 @f2(i8)

define i8 @f1(i1 %c) {
entry:
  br i1 %c, label %bb, label %bb.1

bb:
  %call = call i8 @f1(i1 false)
  br label %bb.1

bb.1:
  %phi = phi i8 [ poison, %entry ], [ %call, %bb ]
  %call.2 = call i8 @f2(i8 %phi)
  ret i8 %call.2
}
