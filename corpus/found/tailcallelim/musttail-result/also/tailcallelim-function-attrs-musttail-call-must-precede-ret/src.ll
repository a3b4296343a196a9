define i8 @f1(i32 %x, i32 %x.1, i8 %x.2) {
entry:
  ret i8 0
}

define i8 @f0(i32 %x, i32 %x.1, i8 %x.2) {
entry:
  %call = call i8 @f0(i32 0, i32 0, i8 0)
  %call.3 = musttail call i8 @f1(i32 0, i32 0, i8 0)
  ret i8 %call.3
}
