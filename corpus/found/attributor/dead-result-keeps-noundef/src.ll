declare void @f3()

define internal noundef ptr @f2() {
entry:
  call void @f3()
  ret ptr null
}

define void @f1() {
entry:
  %call = call ptr @f2()
  ret void
}
