define i32 @f4(i1 %c) {
entry:
  %add = add i32 0, poison
  ret i32 %add
}
