@g2 = external global double

define internal void @f4() mustprogress nofree norecurse nosync nounwind willreturn memory(none) {
entry:
  store i32 0, ptr @g2, align 8
  ret void
}

define void @f3() mustprogress nofree nosync nounwind willreturn memory(none) {
entry:
  ret void
}
