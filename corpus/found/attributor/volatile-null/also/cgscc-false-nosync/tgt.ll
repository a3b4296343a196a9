@g2 = external constant i8

define noalias noundef align 4294967296 ptr @f5() mustprogress nofree norecurse nounwind willreturn memory(none) {
entry:
  %load = load volatile i8, ptr @g2, align 1
  ret ptr null
}

define noalias noundef align 4294967296 ptr @f3() mustprogress nofree nosync nounwind willreturn memory(none) {
entry:
  %call = call noalias noundef align 4294967296 ptr @f5() nofree nosync willreturn
  ret ptr %call
}
