define weak void @f3() alwaysinline {
entry:
  ret void
}

define void @f1() {
entry:
  call void @f3()
  ret void
}
