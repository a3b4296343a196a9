declare ptr @f5(ptr nofree)

declare void @f(ptr)

define void @f4(ptr %p) {
entry:
  %call = call ptr @f5(ptr %p)
  call void @f(ptr %call)
  ret void
}
