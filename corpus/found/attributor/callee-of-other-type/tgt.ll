define void @f1() mustprogress nofree norecurse nosync nounwind willreturn memory(none) {
entry:
  ret void
}

define noundef nofpclass(nan inf nzero sub norm) half @f() mustprogress nofree norecurse nosync nounwind willreturn memory(none) {
entry:
  ret half 0xH0000
}

declare void @f2()

define void @f3(i1 %c) mustprogress nofree norecurse nosync nounwind willreturn memory(none) personality ptr @f2 {
entry:
  %call = call half undef() nounwind memory(none)
  br label %bb.1

bb:
  unreachable

bb.1:
  ret void
}
