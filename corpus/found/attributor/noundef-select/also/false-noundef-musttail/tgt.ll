@g13 = global i64 0

define i64 @f12(i64 %x, i64 %x.1, i8 %x.2) mustprogress nofree norecurse nosync nounwind willreturn memory(write) {
entry:
  store i64 0, ptr @g13, align 8
  ret i64 poison
}

define noundef i64 @f1(i64 %x, i64 %x.1, i8 %x.2) mustprogress nofree norecurse nosync nounwind willreturn memory(write) {
entry:
  %call = musttail call i64 @f12(i64 undef, i64 undef, i8 undef) nofree nosync nounwind willreturn memory(write)
  ret i64 %call
}
