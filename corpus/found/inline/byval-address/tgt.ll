@g19 = external global i24

define i8 @f20(ptr byval(i24) %p) memory(read, inaccessiblemem: none, target_mem0: none, target_mem1: none) {
entry:
  %cmp = icmp eq ptr %p, @g19
  %zext = zext i1 %cmp to i8
  ret i8 %zext
}

define i8 @f15() {
entry:
  ret i8 1
}
