define i32 @f3(i32 %x, i1 %c) {
entry:
  %add = add i32 %x, 0
  br i1 %c, label %bb, label %bb.1

bb:
  %call = call i32 @f3(i32 0, i1 false)
  ret i32 %call

bb.1:
  ret i32 %add
}
