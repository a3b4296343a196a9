declare void @f() memory(none)

define void @f1(i1 %c) {
entry:
  call void @f() [ "deopt"(i1 %c) ]
  ret void
}
