declare void @f7()

define internal void @f(i32 %0) memory(readwrite, argmem: none) {
entry:
  %p.priv = alloca i32, align 4
  store i32 %0, ptr %p.priv, align 4
  %load = load i32, ptr %p.priv, align 8, !invariant.load !0
  %cmp = icmp ne i32 %load, 1
  %select = select i1 %cmp, ptr @f7, ptr null
  call void @f7()
  ret void
}

define void @f1() {
entry:
  call void @f(i32 noundef 0)
  ret void
}

!0 = !{}
