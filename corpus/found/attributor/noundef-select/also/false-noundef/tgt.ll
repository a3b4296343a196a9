define noundef i32 @f0(i1 noundef %c) mustprogress nofree norecurse nosync nounwind willreturn memory(none) {
entry:
  br i1 %c, label %bb.1, label %bb

bb:
  %zext = zext i1 poison to i32
  ret i32 %zext

bb.1:
  ret i32 1
}
