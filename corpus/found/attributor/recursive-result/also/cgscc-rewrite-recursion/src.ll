define i64 @f0(i32 %x, i1 %c) {
entry:
  %zext = zext i32 %x to i64
  br i1 %c, label %bb, label %bb.1

bb:
  %call = call i64 @f0(i32 0, i1 false)
  ret i64 %call

bb.1:
  ret i64 %zext
}
