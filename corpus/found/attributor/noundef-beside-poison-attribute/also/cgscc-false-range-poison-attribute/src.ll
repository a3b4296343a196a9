define void @f5(i8 %x, ptr %p, ptr %p.1) {
entry:
  ret void
}

define internal void @f1() {
entry:
  %select = select i1 false, ptr null, ptr @f5
  call void %select(i8 range(i8 2, 84) 0, ptr null, ptr null)
  ret void
}

define void @f0() {
entry:
  call void @f1()
  ret void
}
