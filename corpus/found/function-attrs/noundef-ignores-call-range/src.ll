define i16 @f6() {
entry:
  ret i16 0
}

define i16 @f5() {
entry:
  %call = call range(i16 2, -7) i16 @f6()
  ret i16 %call
}
