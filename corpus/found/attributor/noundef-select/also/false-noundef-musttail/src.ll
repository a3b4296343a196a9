@g13 = global i64 0

define i64 @f12(i64 %x, i64 %x.1, i8 %x.2) {
entry:
  store i64 0, ptr @g13, align 8
  ret i64 poison
}

define i64 @f1(i64 %x, i64 %x.1, i8 %x.2) {
entry:
  %call = musttail call i64 @f12(i64 0, i64 0, i8 0)
  ret i64 %call
}
