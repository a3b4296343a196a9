declare void @f4() memory(none)

define void @f3() mustprogress {
entry:
  call void @f4()
  ret void
}
