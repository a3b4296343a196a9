define void @f8(ptr %p) {
entry:
  %select = select i1 undef, i32 0, i32 0
  store i32 %select, ptr %p, align 4
  ret void
}
