@g4 = external global i32

define internal void @f9() {
entry:
  call void @f8()
  ret void
}

define void @f8() noinline optnone {
entry:
  store i32 0, ptr @g4, align 4
  call void @f9()
  ret void
}
