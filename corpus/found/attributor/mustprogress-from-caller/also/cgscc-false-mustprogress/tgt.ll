define internal noalias nonnull align 4294967296 dereferenceable(4294967295) ptr @f2() mustprogress nofree norecurse noreturn nosync nounwind willreturn memory(none) {
entry:
  br label %bb

bb:
  br label %bb
}

define noalias noundef nonnull align 4294967296 dereferenceable(4294967295) ptr @f1() mustprogress nofree nosync nounwind willreturn memory(none) {
entry:
  %call = call noalias noundef nonnull align 4294967296 dereferenceable(4294967295) ptr @f2() nofree noreturn nosync nounwind memory(none)
  unreachable
}
