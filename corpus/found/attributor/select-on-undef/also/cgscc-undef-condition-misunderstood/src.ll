define i8 @f12() {
entry:
  %select = select i1 poison, i8 0, i8 0
  ret i8 %select
}
