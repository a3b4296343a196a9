define i64 @f0(i32 %x, i1 noundef %c) nofree nosync nounwind memory(none) {
entry:
  %zext = zext i32 %x to i64
  br i1 %c, label %bb, label %bb.1

bb:
  %call = call i64 @f0(i32 noundef 0, i1 noundef false) nofree nosync nounwind memory(none)
  ret i64 %zext

bb.1:
  ret i64 %zext
}
