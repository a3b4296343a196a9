declare void @f7(ptr)

define void @f6(ptr %p) {
entry:
  %gep = getelementptr nuw i8, ptr %p, i64 1
  call void @f7(ptr %gep)
  ret void
}
