define nofpclass(all) [2 x double] @f6() mustprogress nofree norecurse nosync nounwind willreturn memory(none) {
entry:
  ret [2 x double] undef
}
