define i32 @f0(i32 %x, ptr %p) {
entry:
  %cmp = icmp eq ptr %p, null
  br i1 %cmp, label %bb, label %bb.1

bb:
  ret i32 %x

bb.1:
  ret i32 0
}
