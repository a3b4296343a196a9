define linkonce void @f2() nofree nosync memory(none) {
entry:
  call void @f0()
  ret void
}

define void @f0() nofree nosync memory(none) {
entry:
  call void @f2()
  ret void
}
