declare void @f(ptr byval(<2 x double>))

define void @f5(ptr %p) {
entry:
  call void @f(ptr readnone byval(<2 x double>) %p)
  ret void
}

define void @f15(ptr %p) {
entry:
  call void @f5(ptr %p)
  ret void
}
