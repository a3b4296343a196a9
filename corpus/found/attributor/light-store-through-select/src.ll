define void @f15(ptr %p) {
entry:
  %select = select i1 false, ptr null, ptr %p
  store i8 0, ptr %select, align 2
  ret void
}
