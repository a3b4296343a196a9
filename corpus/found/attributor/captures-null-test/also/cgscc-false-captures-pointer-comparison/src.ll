define i32 @f1(i32 %x, ptr %p) {
entry:
  %cmp = icmp eq ptr %p, null
  br i1 %cmp, label %bb.1, label %bb

bb:
  br label %bb.1

bb.1:
  %phi = phi i32 [ %x, %entry ], [ 0, %bb ]
  ret i32 %phi
}
