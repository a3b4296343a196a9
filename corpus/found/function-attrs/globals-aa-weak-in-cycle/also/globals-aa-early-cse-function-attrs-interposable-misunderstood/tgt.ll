define weak void @f2() nofree nosync memory(none) {
entry:
  call void @f1()
  ret void
}

define void @f1() nofree nosync memory(none) {
entry:
  call void @f2()
  ret void
}

define void @f0() nofree nosync memory(none) {
entry:
  call void @f1()
  ret void
}
