define void @f14() {
entry:
  call void @f14()
  ret void
}
