@g2 = external constant i8

define ptr @f5() {
entry:
  %load = load volatile i8, ptr @g2, align 1
  ret ptr null
}

define ptr @f3() {
entry:
  %call = call ptr @f5()
  ret ptr %call
}
