define i1 @f0(ptr %p) {
entry:
  %load = load volatile i8, ptr %p, align 1
  ret i1 false
}
