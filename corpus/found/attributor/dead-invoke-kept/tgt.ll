declare void @f()

define void @f4() mustprogress nofree norecurse nosync nounwind willreturn memory(none) {
entry:
  ret void
}

define void @f1() mustprogress nofree norecurse nosync nounwind willreturn memory(none) {
entry:
  ret void
}

define void @f0(i1 %c) mustprogress nofree norecurse nosync nounwind willreturn memory(none) personality ptr @f {
entry:
  call void undef() nounwind memory(none)
  br label %bb.1

bb:
  unreachable

bb.1:
  ret void
}
