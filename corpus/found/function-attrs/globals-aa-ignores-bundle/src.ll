declare i32 @f() memory(none)

define i32 @f1(i1 %c) {
entry:
  %call = call i32 @f() [ "deopt"(i1 %c) ]
  ret i32 %call
}
