define i32 @f17() {
entry:
  %cmp = fcmp true double 0.000000e+00, undef
  %zext = zext i1 %cmp to i32
  ret i32 %zext
}
