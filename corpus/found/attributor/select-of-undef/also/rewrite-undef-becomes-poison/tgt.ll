define i32 @f0(i32 returned %x, i1 %c) mustprogress nofree norecurse nosync nounwind willreturn memory(none) {
entry:
  ret i32 %x
}
