define i1 @f() mustprogress nofree norecurse nosync nounwind willreturn memory(none) {
entry:
  ret i1 undef
}
