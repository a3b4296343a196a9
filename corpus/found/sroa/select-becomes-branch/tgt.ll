define void @f(i1 %c) {
entry:
  br i1 %c, label %entry.cont, label %entry.else

entry.else:
  br label %entry.cont

entry.cont:
  %load = phi i32 [ undef, %entry ], [ undef, %entry.else ]
  ret void
}
