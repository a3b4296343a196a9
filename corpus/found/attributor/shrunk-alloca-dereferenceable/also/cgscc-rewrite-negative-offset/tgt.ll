define i8 @f3(i1 %c) mustprogress nofree norecurse nosync nounwind willreturn memory(none) {
entry:
  %alloca1 = alloca i8, align 4
  %select = select i1 %c, ptr null, ptr %alloca1
  %gep = getelementptr i8, ptr %select, i64 4
  %gep.1 = getelementptr inbounds i8, ptr %gep, i64 -4
  %load = load i8, ptr %gep.1, align 4
  ret i8 %load
}
