define noundef i1 @f2(i1 %c, i1 noundef %c.1) mustprogress nofree norecurse nosync nounwind willreturn memory(none) {
entry:
  br i1 %c.1, label %bb.2, label %bb

bb:
  ret i1 false

bb.2:
  %add = add nsw i1 true, %c
  ret i1 %add
}
