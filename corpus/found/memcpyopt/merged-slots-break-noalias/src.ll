define void @f5(ptr noalias %p, ptr %p.1) {
entry:
  store i8 0, ptr %p, align 1
  store i8 0, ptr %p.1, align 1
  ret void
}

define void @f0() {
entry:
  %alloca = alloca i8, align 1
  %alloca.1 = alloca i8, align 1
  %load = load i8, ptr %alloca.1, align 1
  store i8 %load, ptr %alloca, align 1
  call void @f5(ptr %alloca, ptr %alloca.1)
  ret void
}
