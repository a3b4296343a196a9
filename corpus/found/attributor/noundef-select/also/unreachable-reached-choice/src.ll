define i3 @f0() {
entry:
  %select = select i1 true, i3 undef, i3 0
  ret i3 %select
}
