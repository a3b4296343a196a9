define void @f4(ptr %p) {
entry:
  %gep = getelementptr inbounds i8, ptr %p, i64 -4
  store i8 0, ptr %gep, align 4
  ret void
}

define void @f3() {
entry:
  %alloca = alloca i24, align 4
  %gep = getelementptr i8, ptr %alloca, i64 4
  call void @f4(ptr %gep)
  ret void
}
