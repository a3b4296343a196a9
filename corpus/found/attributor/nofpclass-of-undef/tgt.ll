define nofpclass(all) half @f5() mustprogress nofree norecurse nosync nounwind willreturn memory(none) {
entry:
  ret half undef
}
