declare void @f(double)

define nofpclass(inf) double @f6(double returned nofpclass(inf) %x) {
entry:
  call void @f(double nofpclass(inf) %x)
  ret double %x
}
