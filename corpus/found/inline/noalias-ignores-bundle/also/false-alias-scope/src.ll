declare void @f()

define void @f0(ptr noalias %p) {
entry:
  call void @f() [ "note"(ptr %p) ]
  %load = load i8, ptr %p, align 1
  ret void
}

define void @f4(ptr %p) {
entry:
  call void @f0(ptr %p)
  ret void
}
