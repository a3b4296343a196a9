define void @f11(ptr %p, ptr %p.1) {
entry:
  %select = select i1 false, ptr null, ptr %p.1
  store ptr %p, ptr %select, align 8
  ret void
}
