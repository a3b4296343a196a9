define i32 @f3(i32 %x, i1 noundef %c) nofree nosync nounwind memory(none) {
entry:
  %add = add i32 %x, 0
  br i1 %c, label %bb, label %bb.1

bb:
  %call = call i32 @f3(i32 noundef 0, i1 noundef false) nofree nosync nounwind memory(none)
  ret i32 %add

bb.1:
  ret i32 %add
}
