define i16 @f13(i16 returned %x) {
entry:
  unreachable
}

define weak_odr i16 @f12(i16 %x) {
entry:
  %add = add i16 %x, 0
  %call = call i16 @f13(i16 %add)
  ret i16 %call
}
