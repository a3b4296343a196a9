define i1 @f1() {
entry:
  %add = add nuw i32 -2, 2
  %trunc = trunc i32 %add to i1
  ret i1 %trunc
}

define i1 @f() {
entry:
  %call = call i1 @f1()
  ret i1 %call
}
