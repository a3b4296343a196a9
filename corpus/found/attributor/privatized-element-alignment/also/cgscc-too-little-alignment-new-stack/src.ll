define internal ptr @f4(ptr byval({ i8, [2 x i8] }) align 16 %p) {
entry:
  ret ptr %p
}

define ptr @f0(ptr %p) {
entry:
  %call = call ptr @f4(ptr byval({ i8, [2 x i8] }) %p)
  ret ptr %call
}
