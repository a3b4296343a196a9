define i8 @f8(i8 %x) {
entry:
  br label %bb

bb:
  br label %bb
}

define i8 @f7(i8 %x) {
entry:
  %call = musttail call i8 @f8(i8 0)
  ret i8 %call
}
