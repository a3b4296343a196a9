define internal void @f3() mustprogress nofree norecurse noreturn nosync nounwind memory(none) {
entry:
  br label %bb

bb:
  br label %bb
}

define void @f0() mustprogress nofree norecurse nosync nounwind willreturn memory(none) {
entry:
  call void @f3() mustprogress nofree nosync nounwind memory(none)
  ret void
}
