define i1 @f() {
entry:
  %alloca = alloca double, i64 1, align 8
  %load = load double, ptr %alloca, align 8
  %cmp = fcmp false double 0.000000e+00, %load
  ret i1 %cmp
}
