define i1 @f0() {
entry:
  %cmp = icmp ugt i16 0, undef
  ret i1 %cmp
}
