define weak void @f10() alwaysinline {
entry:
  ret void
}

define void @f5() {
entry:
  call void @f10()
  ret void
}
