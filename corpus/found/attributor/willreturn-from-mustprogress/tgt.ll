declare void @f4() memory(none)

define void @f3() mustprogress nosync willreturn memory(none) {
entry:
  call void @f4() nosync
  ret void
}
