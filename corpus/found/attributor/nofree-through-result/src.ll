declare void @free(ptr)

declare ptr @f8(ptr nofree)

define void @f0(ptr %p) {
entry:
  %call = call ptr @f8(ptr %p)
  call void @free(ptr %call)
  ret void
}
