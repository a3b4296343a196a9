define void @f(ptr %p, ptr byval([2 x { i3, i8, i8 }]) %p.1) {
entry:
  store { i3, i8, i8 } zeroinitializer, ptr %p, align 1
  ret void
}

define void @f0(ptr %p) {
entry:
  call void @f(ptr %p, ptr byval([2 x { i3, i8, i8 }]) %p)
  ret void
}
