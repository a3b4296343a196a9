declare void @f1(float, float)

define void @f0(float nofpclass(nzero nnorm) %x) {
entry:
  call void @f1(float nofpclass(nzero nnorm) %x, float nofpclass(nzero nnorm) %x)
  ret void
}
