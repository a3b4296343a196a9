define float @f1(float %x, ptr %p) {
entry:
  %call = call ptr %p(float nofpclass(zero) %x)
  ret float %x
}
