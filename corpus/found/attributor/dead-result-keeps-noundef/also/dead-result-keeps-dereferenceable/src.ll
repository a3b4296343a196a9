@g9 = external global i8

declare void @f3()

define internal ptr @f2() {
entry:
  call void @f3()
  ret ptr @g9
}

define void @f1() {
entry:
  %call = call ptr @f2()
  ret void
}
