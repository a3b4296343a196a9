define internal void @f4(ptr byval({ i16, i16 }) align 8 %p) {
entry:
  store i8 0, ptr %p, align 8
  ret void
}

define void @f10(ptr %p) {
entry:
  call void @f4(ptr byval({ i16, i16 }) %p)
  ret void
}
