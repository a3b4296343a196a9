declare void @f4()

define void @f2(ptr noalias %p) {
entry:
  store ptr null, ptr %p, align 8
  call void @f4() [ "deopt"(ptr %p) ]
  ret void
}

define void @f1(ptr %p) {
entry:
  call void @f2(ptr %p)
  ret void
}
