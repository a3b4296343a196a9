declare void @f8()

define internal void @f5(ptr sret(<2 x i32>) %p) {
entry:
  store i32 0, ptr %p, align 8
  call void @f8()
  ret void
}

define void @f1(ptr %p) {
entry:
  call void @f5(ptr sret(<2 x i32>) %p)
  ret void
}
