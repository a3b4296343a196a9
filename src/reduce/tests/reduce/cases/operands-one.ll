; passes: operands-one, operands-nan
; keep: fdiv double 1.0
define double @f(double %x, half %h, <2 x i8> %v) {
  %q = fdiv double 1.0, %x
  %n = fneg half %h
  %w = add <2 x i8> %v, zeroinitializer
  ret double %q
}
