declare void @f2(ptr)

define void @f1(ptr byval(i32) %p) {
entry:
  %gep = getelementptr i32, ptr %p, i64 -1
  call void @f2(ptr %gep)
  ret void
}
