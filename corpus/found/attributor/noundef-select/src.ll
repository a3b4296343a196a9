define i32 @f5(i32 %x, i1 %c) {
entry:
  %select = select i1 %c, i32 0, i32 1
  ret i32 %select
}
