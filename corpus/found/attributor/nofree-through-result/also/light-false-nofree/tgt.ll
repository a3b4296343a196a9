declare ptr @f5(ptr nofree)

declare void @f(ptr)

define void @f4(ptr nofree %p) {
entry:
  %call = call ptr @f5(ptr nofree %p)
  call void @f(ptr %call)
  ret void
}
