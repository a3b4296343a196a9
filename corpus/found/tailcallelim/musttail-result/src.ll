declare i32 @f10(i32, i8)

define i32 @f1(i32 %x, i8 %x.1) {
entry:
  br i1 false, label %bb, label %bb.2

bb:
  %call = call i32 @f1(i32 0, i8 0)
  ret i32 0

bb.2:
  %call.3 = musttail call i32 @f10(i32 0, i8 0)
  ret i32 %call.3
}
