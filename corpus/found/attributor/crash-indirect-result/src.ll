define void @f11(ptr %p) {
entry:
  %call = call ptr %p()
  %load = load i32, ptr %call, align 8
  ret void
}
