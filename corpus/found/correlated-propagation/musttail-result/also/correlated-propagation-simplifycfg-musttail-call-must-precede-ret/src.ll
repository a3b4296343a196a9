declare i8 @f1(i8, i1)

define fastcc i8 @f(i8 %x, i1 %c) {
entry:
  br i1 %c, label %bb, label %bb.1

bb:
  %call = musttail call fastcc range(i8 1, 2) i8 @f1(i8 0, i1 false)
  ret i8 %call

bb.1:
  ret i8 0
}
