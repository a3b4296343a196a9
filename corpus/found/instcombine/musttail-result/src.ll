declare float @f2(i32, ptr, i8)

define nofpclass(nan inf pzero sub norm) float @f1(i32 %x, ptr %p, i8 %x.1) {
entry:
  %call = musttail call float @f2(i32 0, ptr null, i8 0)
  ret float %call
}
