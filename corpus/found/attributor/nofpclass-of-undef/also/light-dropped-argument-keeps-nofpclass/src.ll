define internal float @f2(float %x) {
entry:
  ret float %x
}

define float @f0() {
entry:
  %call = call float @f2(float undef)
  ret float %call
}
