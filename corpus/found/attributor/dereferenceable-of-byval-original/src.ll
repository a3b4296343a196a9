@g11 = external global <2 x i32>

declare void @f10(ptr)

define internal void @f9(ptr byval(i32) %p) {
entry:
  call void @f10(ptr %p)
  ret void
}

define void @f8() {
entry:
  call void @f9(ptr byval(i32) @g11)
  ret void
}
