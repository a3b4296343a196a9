@g7 = private global [2 x i32] [i32 0, i32 -1428651150]

define void @f8() mustprogress nofree norecurse nosync nounwind willreturn memory(write) {
entry:
  %gep = getelementptr i8, ptr @g7, i64 4
  store i32 0, ptr %gep, align 4
  ret void
}

define noundef i32 @f6() mustprogress nofree norecurse nosync nounwind willreturn memory(read) {
entry:
  %gep = getelementptr i8, ptr @g7, i64 4
  %load = load i32, ptr %gep, align 4, !range !0
  ret i32 %load
}

!0 = !{i32 14, i32 57}
