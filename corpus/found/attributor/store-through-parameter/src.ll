@g1 = internal global i8 0

define i8 @f3(ptr %p) {
entry:
  store i8 1, ptr %p, align 1
  %load = load i8, ptr @g1, align 1
  ret i8 %load
}

define void @f6() {
entry:
  %call = call i8 @f3(ptr @g1)
  ret void
}
