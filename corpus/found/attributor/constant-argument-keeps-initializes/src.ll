@g9 = external global double

define internal void @f11(ptr sret(double) %p, ptr initializes((0, 8)) %p.1) {
entry:
  store i32 0, ptr %p.1, align 8
  ret void
}

define void @f10(ptr %p) {
entry:
  call void @f11(ptr sret(double) %p, ptr @g9)
  ret void
}
