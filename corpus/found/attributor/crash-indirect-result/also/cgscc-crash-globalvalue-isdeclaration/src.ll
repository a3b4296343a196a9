@g = alias ptr (ptr), ptr @f7

define void @f7() {
entry:
  ret void
}

define void @f5() {
entry:
  %call = call ptr @g()
  %load = load i8, ptr %call, align 1
  ret void
}
