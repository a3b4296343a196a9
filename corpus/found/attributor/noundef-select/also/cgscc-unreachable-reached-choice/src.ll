define i32 @f6() {
entry:
  %select = select i1 false, i32 0, i32 poison
  ret i32 %select
}
