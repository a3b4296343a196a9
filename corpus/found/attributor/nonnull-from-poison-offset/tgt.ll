declare void @f5(ptr)

declare void @f(ptr)

define void @f4(ptr nonnull %p) {
entry:
  %gep = getelementptr inbounds i8, ptr %p, i64 1
  call void @f5(ptr nonnull %gep)
  call void @f(ptr %p)
  ret void
}
