define void @f14() mustprogress nofree nosync nounwind willreturn memory(none) {
entry:
  ret void
}
