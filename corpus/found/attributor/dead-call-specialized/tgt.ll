declare void @f1()

declare void @f2()

declare i24 @f3(i64, i64, i64)

declare i24 @f6(i64, i64, i64)

define void @f0(i1 %c, i1 %c.1) {
entry:
  %select = select i1 %c.1, ptr @f2, ptr @f3
  %0 = icmp eq ptr %select, @f3
  br i1 %0, label %1, label %3

1:
  %2 = call i24 @f3(i64 0, i64 0, i64 0)
  br label %6

3:
  br i1 true, label %4, label %5

4:
  %call1 = call i24 @f2(i64 0, i64 0, i64 0)
  br label %6

5:
  unreachable

6:
  %call.phi = phi i24 [ %2, %1 ], [ %call1, %4 ]
  %7 = icmp eq ptr undef, @f1
  br i1 %7, label %8, label %9

8:
  %call.32 = call i24 @f1(i64 0, i64 0, i64 0)
  br label %13

9:
  br i1 true, label %10, label %12

10:
  %11 = call i24 @f6(i64 0, i64 0, i64 0) nounwind memory(none)
  br label %13

12:
  unreachable

13:
  %call.3.phi = phi i24 [ %call.32, %8 ], [ %11, %10 ]
  ret void
}
