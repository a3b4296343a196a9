@g2 = external global i32
@g6 = external global i32

define internal void @f5(ptr %p, ptr %p.1, i8 %x) {
entry:
  %cmp = icmp ult i8 %x, 3
  br i1 %cmp, label %bb, label %bb.2

bb:
  %add = add nuw nsw i8 %x, 1
  call void @f5(ptr %p.1, ptr @g6, i8 %add)
  br label %bb.2

bb.2:
  store i32 0, ptr @g2, align 4
  ret void
}

define void @f0(i8 %x) {
entry:
  call void @f5(ptr @g2, ptr @g2, i8 %x)
  ret void
}
