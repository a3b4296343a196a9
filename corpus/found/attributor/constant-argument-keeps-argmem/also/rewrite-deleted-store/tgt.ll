@g1 = external global <2 x i32>

define void @f11() mustprogress nofree norecurse nosync nounwind willreturn memory(none) {
entry:
  ret void
}
