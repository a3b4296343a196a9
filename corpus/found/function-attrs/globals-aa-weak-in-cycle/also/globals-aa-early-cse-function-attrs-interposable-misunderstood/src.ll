define weak void @f2() {
entry:
  call void @f1()
  ret void
}

define void @f1() {
entry:
  call void @f2()
  ret void
}

define void @f0() {
entry:
  call void @f1()
  call void @f1()
  ret void
}
