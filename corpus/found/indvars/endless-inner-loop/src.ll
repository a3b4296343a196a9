define void @f4() {
entry:
  br label %bb

bb:
  %phi = phi i1 [ true, %entry ], [ false, %bb.3 ]
  %phi.1 = phi i8 [ 0, %entry ], [ 1, %bb.3 ]
  br label %bb.2

bb.2:
  %cmp = icmp eq i8 0, %phi.1
  br i1 %cmp, label %bb.3, label %bb.2

bb.3:
  br i1 %phi, label %bb, label %bb.4

bb.4:
  ret void
}
