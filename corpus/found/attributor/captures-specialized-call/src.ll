declare i8 @f2(i8, i8, i8, i8)

declare i8 @f(i8, i8, i8, i8)

define internal void @f5(ptr %p) {
entry:
  %call = call i8 %p(i8 0, i8 0, i8 0, i8 0)
  ret void
}

define void @f0(...) {
entry:
  call void @f5(ptr @f2)
  call void @f5(ptr @f)
  ret void
}
