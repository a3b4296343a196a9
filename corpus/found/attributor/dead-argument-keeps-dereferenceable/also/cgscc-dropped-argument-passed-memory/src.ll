declare void @f5()

define void @f4(ptr byval([2 x i32]) align 4 %p) {
entry:
  call void @f5()
  call void @f4(ptr byval([2 x i32]) %p)
  ret void
}
