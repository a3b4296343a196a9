@g7 = external global i8, align 8

define internal void @f2(ptr byval(i8) %p) {
entry:
  store i8 0, ptr %p, align 1
  ret void
}

define void @f0() {
entry:
  call void @f2(ptr byval(i8) @g7)
  ret void
}
