define nofpclass(nan inf pzero sub norm) double @f3() {
entry:
  ret double 0.000000e+00
}
