define noundef i32 @f5(i32 %x, i1 %c) mustprogress nofree norecurse nosync nounwind willreturn memory(none) {
entry:
  %select = select i1 %c, i32 0, i32 1
  ret i32 %select
}
