define internal void @f2(half nofpclass(all) %x) {
entry:
  call void @f(half nofpclass(all) %x)
  ret void
}

declare void @f(half)

define void @f3() {
entry:
  call void @f2(half undef)
  ret void
}
