define noalias align 4294967296 ptr @f14() mustprogress nofree norecurse nosync nounwind willreturn memory(none) {
entry:
  ret ptr undef
}
