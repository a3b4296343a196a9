@g13 = internal global i32 0

define void @f15(ptr %p) {
entry:
  %load = load i32, ptr @g13, align 4
  %cmp = icmp eq i32 %load, 0
  %select = select i1 %cmp, ptr blockaddress(@f15, %bb), ptr blockaddress(@f15, %bb.1)
  indirectbr ptr %select, [label %bb, label %bb.1]

bb:
  ret void

bb.1:
  store ptr null, ptr %p, align 8
  ret void
}

define internal void @f14(ptr %p) {
entry:
  store i32 1, ptr %p, align 4
  ret void
}

define void @f2() {
entry:
  call void @f14(ptr initializes((0, 4)) @g13)
  ret void
}
