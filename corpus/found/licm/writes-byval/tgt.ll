define void @f10(ptr byval(i8) %p) memory(none) {
entry:
  %p.promoted = load i8, ptr %p, align 1
  br label %bb

bb:
  %0 = phi i8 [ 0, %bb.1 ], [ %p.promoted, %entry ]
  br i1 false, label %bb.1, label %bb.2

bb.1:
  br label %bb

bb.2:
  %.lcssa = phi i8 [ %0, %bb ]
  store i8 %.lcssa, ptr %p, align 1
  ret void
}
