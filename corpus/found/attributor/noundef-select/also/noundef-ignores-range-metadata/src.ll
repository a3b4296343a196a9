@g9 = internal global i32 11

define void @f8() {
entry:
  store i32 0, ptr @g9, align 4
  ret void
}

define i32 @f13() {
entry:
  %load = load i32, ptr @g9, align 4, !range !0
  ret i32 %load
}

!0 = !{i32 2, i32 4}
