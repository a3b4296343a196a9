define nofpclass(zero) float @f1(float returned nofpclass(zero) %x, ptr nofree noundef nonnull captures(none) %p) {
entry:
  %call = call ptr %p(float nofpclass(zero) %x)
  ret float %x
}
