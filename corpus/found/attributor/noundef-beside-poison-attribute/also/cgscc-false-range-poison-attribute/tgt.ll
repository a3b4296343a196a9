define void @f5(i8 %x, ptr nofree readnone captures(none) %p, ptr nofree readnone captures(none) %p.1) mustprogress nofree norecurse nosync nounwind willreturn memory(none) {
entry:
  ret void
}

define internal void @f1() mustprogress nofree nosync nounwind willreturn {
entry:
  %select = select i1 false, ptr null, ptr @f5
  call void @f5(i8 noundef range(i8 2, 84) 0, ptr nofree noundef null, ptr nofree noundef null) nofree nosync nounwind willreturn
  ret void
}

define void @f0() mustprogress nofree nosync nounwind willreturn {
entry:
  call void @f1() nofree nounwind willreturn
  ret void
}
