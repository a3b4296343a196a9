declare void @f()

declare double @f1(double)

declare double @f4(double) alwaysinline

define void @f2() {
entry:
  ret void
}

define double @f3(double %x) nounwind {
entry:
  %call = musttail call double @f4(double 0.000000e+00)
  ret double %call
}

define void @f0(i1 %c, i1 %c.1) {
entry:
  %select = select i1 %c, ptr @f, ptr @f1
  %call = call double %select(double 0.000000e+00)
  %select.2 = select i1 %c.1, ptr @f3, ptr @f2
  %call.3 = call double %select.2(double 0.000000e+00)
  ret void
}
