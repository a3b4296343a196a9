declare void @f() memory(none)

define void @f1(i1 %c) nofree nosync memory(none) {
entry:
  call void @f() [ "deopt"(i1 %c) ]
  ret void
}
