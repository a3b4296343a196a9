define i1 @f0(ptr %p) {
entry:
  %load = load volatile i8, ptr %p, align 1
  %cmp = icmp eq ptr %p, null
  ret i1 %cmp
}
