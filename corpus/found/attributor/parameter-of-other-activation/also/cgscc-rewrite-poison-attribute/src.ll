@g1 = internal global i32 0

define void @f0(i32 range(i32 0, 4) %x, ptr %p) {
entry:
  %load = load i32, ptr @g1, align 4
  %cmp = icmp sle i32 %load, %x
  store i32 %x, ptr @g1, align 4
  store i1 %cmp, ptr %p, align 1
  ret void
}
