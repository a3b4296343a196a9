declare void @f()

declare double @f1(double)

declare double @f4(double) alwaysinline memory(none)

define void @f2() mustprogress nofree norecurse nosync nounwind willreturn memory(none) {
entry:
  ret void
}

define double @f3(double %x) nounwind memory(none) {
entry:
  %call = musttail call double @f4(double noundef 0.000000e+00) memory(none)
  ret double %call
}

define void @f0(i1 %c, i1 %c.1) {
entry:
  %select = select i1 %c, ptr @f, ptr @f1
  %0 = icmp eq ptr %select, @f1
  br i1 %0, label %1, label %3

1:
  %2 = call double @f1(double 0.000000e+00)
  br label %6

3:
  br i1 true, label %4, label %5

4:
  %call1 = call double @f(double 0.000000e+00)
  br label %6

5:
  unreachable

6:
  %call.phi = phi double [ %2, %1 ], [ %call1, %4 ]
  %7 = icmp eq ptr undef, @f2
  br i1 %7, label %8, label %9

8:
  %call.32 = call double @f2(double 0.000000e+00)
  br label %13

9:
  br i1 true, label %10, label %12

10:
  %11 = call double @f3(double 0.000000e+00)
  br label %13

12:
  unreachable

13:
  %call.3.phi = phi double [ %call.32, %8 ], [ %11, %10 ]
  ret void
}
