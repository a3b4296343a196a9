define i8 @f0(i1 %c, i8 %x) {
entry:
  %select = select i1 %c, i8 undef, i8 %x
  ret i8 %select
}
