@g7 = private global [2 x i32] [i32 0, i32 -1428651150]

define void @f8() {
entry:
  %gep = getelementptr i8, ptr @g7, i64 4
  store i32 0, ptr %gep, align 4
  ret void
}

define i32 @f6() {
entry:
  %gep = getelementptr i8, ptr @g7, i64 4
  %load = load i32, ptr %gep, align 4, !range !0
  ret i32 %load
}

!0 = !{i32 14, i32 57}
