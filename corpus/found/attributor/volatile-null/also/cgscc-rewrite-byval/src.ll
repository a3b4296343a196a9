define internal void @f12(ptr byval({ i32 }) %p) {
entry:
  %load = load volatile i32, ptr %p, align 1
  ret void
}

define void @f(ptr %p) {
entry:
  call void @f12(ptr byval({ i32 }) %p)
  ret void
}
