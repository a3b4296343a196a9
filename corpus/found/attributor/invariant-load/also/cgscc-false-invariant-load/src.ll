define i32 @f0(ptr %p) {
entry:
  %load = load ptr, ptr %p, align 8
  %load.1 = load i32, ptr %load, align 4
  ret i32 %load.1
}
