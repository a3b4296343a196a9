define noalias nonnull align 4294967296 dereferenceable(4294967295) ptr @f0() mustprogress nofree nosync nounwind willreturn memory(none) {
entry:
  ret ptr undef
}
