declare i8 @llvm.fshl.i8(i8, i8, i8) mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)

define i8 @f4(i8 %x) {
entry:
  %and = and i8 %x, 7
  %call = call i8 @llvm.fshl.i8(i8 0, i8 1, i8 range(i8 0, 8) %and)
  ret i8 %call
}
