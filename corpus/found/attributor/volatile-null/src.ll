define void @f4() {
entry:
  %load = load volatile i32, ptr null, align 4
  ret void
}

define void @f2() {
entry:
  call void @f4()
  ret void
}
