declare void @f7()

define internal void @f(ptr %p) {
entry:
  %load = load i32, ptr %p, align 1
  %cmp = icmp ne i32 %load, 1
  %select = select i1 %cmp, ptr @f7, ptr null
  call void %select()
  ret void
}

define void @f1() {
entry:
  %alloca = alloca i32, align 8
  store i32 0, ptr %alloca, align 8
  call void @f(ptr %alloca)
  ret void
}
