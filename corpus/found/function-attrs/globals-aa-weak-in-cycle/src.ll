define linkonce void @f2() {
entry:
  call void @f0()
  ret void
}

define void @f0() {
entry:
  call void @f2()
  ret void
}
