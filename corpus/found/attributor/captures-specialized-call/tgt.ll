declare i8 @f2(i8, i8, i8, i8)

declare i8 @f(i8, i8, i8, i8)

define internal void @f5(ptr nofree noundef nonnull captures(none) %p) {
entry:
  %0 = icmp eq ptr %p, @f
  br i1 %0, label %1, label %3

1:
  %2 = call i8 @f(i8 0, i8 0, i8 0, i8 0)
  br label %7

3:
  br i1 true, label %4, label %6

4:
  %5 = call i8 @f2(i8 0, i8 0, i8 0, i8 0)
  br label %7

6:
  unreachable

7:
  %call.phi = phi i8 [ %2, %1 ], [ %5, %4 ]
  ret void
}

define void @f0(...) {
entry:
  call void @f5(ptr nofree noundef nonnull captures(none) @f2)
  call void @f5(ptr nofree noundef nonnull captures(none) @f)
  ret void
}
