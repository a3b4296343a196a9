declare void @f7(ptr)

define void @f6(ptr nonnull %p) {
entry:
  %gep = getelementptr nuw i8, ptr %p, i64 1
  call void @f7(ptr nonnull %gep)
  ret void
}
