define weak void @f3() alwaysinline {
entry:
  ret void
}

define void @f1() {
entry:
  ret void
}
