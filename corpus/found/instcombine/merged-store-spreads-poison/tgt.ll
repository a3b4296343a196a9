define void @f4(<2 x i32> %x, i1 %c, ptr %p) {
entry:
  %0 = bitcast <2 x i32> %x to i64
  br i1 %c, label %bb, label %bb.1

bb:
  br label %bb.1

bb.1:
  %storemerge = phi i64 [ 0, %bb ], [ %0, %entry ]
  store i64 %storemerge, ptr %p, align 8
  ret void
}
