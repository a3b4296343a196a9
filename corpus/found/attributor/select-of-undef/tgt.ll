define i8 @f0(i1 %c, i8 returned %x) mustprogress nofree norecurse nosync nounwind willreturn memory(none) {
entry:
  ret i8 %x
}
