define internal void @f2(ptr initializes((0, 4)) %p, ptr %p.1) {
entry:
  store i32 0, ptr %p, align 4
  store i32 0, ptr %p.1, align 4
  ret void
}

define i32 @f0() {
entry:
  %alloca = alloca float, align 4
  store i32 1, ptr %alloca, align 4
  call void @f2(ptr %alloca, ptr %alloca)
  %load = load i32, ptr %alloca, align 4
  ret i32 %load
}
