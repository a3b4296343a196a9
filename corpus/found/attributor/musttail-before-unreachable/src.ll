declare void @f()

define i1 @f7(i1 %c) {
entry:
  call void @f()
  unreachable
}

define i1 @f4(i1 %c) {
entry:
  %call = musttail call i1 @f7(i1 false)
  ret i1 %call
}
