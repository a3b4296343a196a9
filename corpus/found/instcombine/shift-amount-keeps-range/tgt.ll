declare i8 @llvm.fshl.i8(i8, i8, i8) nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)

define i8 @f4(i8 %x) {
entry:
  %call = call i8 @llvm.fshl.i8(i8 0, i8 1, i8 range(i8 0, 8) %x)
  ret i8 %call
}
