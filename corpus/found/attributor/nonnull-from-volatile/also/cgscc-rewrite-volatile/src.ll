define i1 @f0(ptr %p) {
entry:
  %load = load volatile i32, ptr %p, align 4
  %cmp = icmp eq ptr %p, null
  ret i1 %cmp
}
