define internal noundef i32 @f() mustprogress nofree norecurse nosync nounwind willreturn memory(none) {
entry:
  ret i32 undef
}

define void @f8(i32 %x) mustprogress nofree nosync nounwind willreturn {
entry:
  %call = call i32 @f() nofree nounwind willreturn [ "note"(i32 %x) ]
  ret void
}
