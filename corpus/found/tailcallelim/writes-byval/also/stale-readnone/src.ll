@g10 = external constant i32

define void @f9(ptr readnone byval(i32) %p, i8 %x) {
entry:
  %cmp = icmp ult i8 %x, 1
  br i1 %cmp, label %bb, label %bb.1

bb:
  call void @f9(ptr byval(i32) @g10, i8 1)
  br label %bb.1

bb.1:
  ret void
}
