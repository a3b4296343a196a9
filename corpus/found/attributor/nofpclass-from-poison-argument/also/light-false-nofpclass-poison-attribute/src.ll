declare void @f1(float, float)

define void @f0(float %x) {
entry:
  call void @f1(float nofpclass(nzero nnorm) %x, float %x)
  ret void
}
