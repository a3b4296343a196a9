@g7 = external global i24

declare void @f3()

define i24 @f0(i1 noundef %c) {
entry:
  %load = load i24, ptr @g7, align 4, !range !0
  br i1 %c, label %bb, label %bb.1

bb:
  call void @f3()
  %call = call i24 @f0(i1 noundef false)
  ret i24 %load

bb.1:
  ret i24 %load
}

!0 = !{i24 0, i24 2}
