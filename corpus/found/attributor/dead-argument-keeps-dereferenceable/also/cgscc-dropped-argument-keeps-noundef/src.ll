@g5 = external global i32

define internal void @f3(ptr sret(i32) %p, ptr %p.1) {
entry:
  store i32 0, ptr %p, align 4
  call void @f3(ptr sret(i32) %p, ptr @g5)
  ret void
}

define void @f2(ptr %p) {
entry:
  call void @f3(ptr sret(i32) %p, ptr @g5)
  ret void
}
