@g2 = external global i8

define internal i8 @f7(i8 returned %x) mustprogress nofree norecurse nosync nounwind willreturn memory(write, argmem: none) {
entry:
  store i8 0, ptr @g2, align 1
  ret i8 %x
}

define i8 @f6(i8 returned %x) mustprogress nofree norecurse nosync nounwind willreturn memory(none) {
entry:
  %call = call i8 @f7(i8 %x) nofree nosync nounwind willreturn memory(argmem: write)
  ret i8 %x
}
