declare void @f4(i32)

define internal void @f3(i32 %x, i32 %x.1) {
entry:
  call void @f4(i32 %x)
  call void @f3(i32 %x.1, i32 1)
  ret void
}

define void @f0() {
entry:
  call void @f3(i32 -4, i32 0)
  ret void
}
