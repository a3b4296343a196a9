define void @f9(ptr %p, ptr %p.1, ptr %p.2, i8 %x) {
entry:
  %cmp = icmp ult i8 %x, 3
  br i1 %cmp, label %bb, label %bb.3

bb:
  %add = add i8 %x, 1
  call void @f9(ptr %p.2, ptr %p.2, ptr %p, i8 %add)
  %load = load volatile i8, ptr %p.1, align 1
  ret void

bb.3:
  ret void
}
