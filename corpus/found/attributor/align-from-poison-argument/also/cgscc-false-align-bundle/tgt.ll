declare void @f(ptr)

define void @f6(ptr align 8 %p) {
entry:
  call void @f(ptr align 8 %p) [ "deopt"(ptr %p) ]
  ret void
}
