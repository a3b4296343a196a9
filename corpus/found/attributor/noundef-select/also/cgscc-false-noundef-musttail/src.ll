declare void @f2()

define i64 @f6(i64 %x) {
entry:
  call void @f2()
  br i1 false, label %bb, label %bb.1

bb:
  %call = call i64 @f1(i64 0)
  br label %bb.1

bb.1:
  ret i64 poison
}

define i64 @f1(i64 %x) {
entry:
  %call = musttail call i64 @f6(i64 0)
  ret i64 %call
}
