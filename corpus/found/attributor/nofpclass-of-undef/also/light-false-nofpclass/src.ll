define internal void @f2(half %x) {
entry:
  call void @f(half %x)
  ret void
}

declare void @f(half)

define void @f3() {
entry:
  call void @f2(half undef)
  ret void
}
