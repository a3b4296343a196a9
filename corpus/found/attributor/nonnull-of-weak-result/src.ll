@g4 = external global i8

define weak ptr @f3() {
entry:
  ret ptr @g4
}

define ptr @f2() {
entry:
  %call = call ptr @f3()
  ret ptr %call
}
