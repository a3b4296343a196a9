; passes: operands-nan, operands-poison
; keep: fdiv
define i8 @f(double %x, i8 %n) {
  %q = fdiv double 2.0, %x
  %m = add i8 %n, 1
  ret i8 %m
}
