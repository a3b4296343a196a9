declare void @f(double)

define double @f6(double %x) {
entry:
  call void @f(double nofpclass(inf) %x)
  ret double %x
}
