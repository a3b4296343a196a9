declare void @f1()

declare void @f2()

declare i24 @f3(i64, i64, i64)

declare i24 @f6(i64, i64, i64)

define void @f0(i1 %c, i1 %c.1) {
entry:
  %select = select i1 %c.1, ptr @f2, ptr @f3
  %call = call i24 %select(i64 0, i64 0, i64 0)
  %select.2 = select i1 %c, ptr @f6, ptr @f1
  %call.3 = call i24 %select.2(i64 0, i64 0, i64 0) nounwind memory(none)
  ret void
}
