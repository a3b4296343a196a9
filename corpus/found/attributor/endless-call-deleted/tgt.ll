define void @f5() nofree norecurse noreturn nosync nounwind memory(none) {
entry:
  br label %bb

bb:
  br label %bb
}

define void @f3() mustprogress nofree norecurse nosync nounwind willreturn memory(none) {
entry:
  ret void
}
