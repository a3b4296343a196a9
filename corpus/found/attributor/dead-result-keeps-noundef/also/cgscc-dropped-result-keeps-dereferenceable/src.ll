@g5 = external global ptr

define internal ptr @f4() {
entry:
  ret ptr @g5
}

define void @f() noinline optnone {
entry:
  %call = call ptr @f4()
  ret void
}
