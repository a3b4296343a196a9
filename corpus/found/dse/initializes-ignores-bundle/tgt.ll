declare void @f(ptr captures(none) initializes((0, 1)))

define void @f4(ptr dead_on_unwind noalias %p) {
entry:
  call void @f(ptr %p) [ "deopt"(ptr %p) ]
  unreachable
}
