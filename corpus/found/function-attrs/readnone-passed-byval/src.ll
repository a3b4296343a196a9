define void @f11(ptr byval(<2 x i16>) %p) {
entry:
  ret void
}

define void @f(ptr %p) {
entry:
  call void @f11(ptr byval(<2 x i16>) %p)
  ret void
}
