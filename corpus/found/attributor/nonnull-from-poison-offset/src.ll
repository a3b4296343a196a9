declare void @f5(ptr)

declare void @f(ptr)

define void @f4(ptr %p) {
entry:
  %gep = getelementptr inbounds i8, ptr %p, i64 1
  call void @f5(ptr %gep)
  call void @f(ptr %p)
  ret void
}
