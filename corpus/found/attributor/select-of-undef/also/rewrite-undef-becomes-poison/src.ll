define i32 @f0(i32 %x, i1 %c) {
entry:
  %select = select i1 %c, i32 %x, i32 undef
  ret i32 %select
}
