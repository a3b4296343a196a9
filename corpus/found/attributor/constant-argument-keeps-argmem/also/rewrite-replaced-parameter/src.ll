@g6 = external global <2 x i8>

declare void @f5(ptr) memory(argmem: readwrite)

define private void @f3(ptr %p) nounwind {
entry:
  call void @f5(ptr %p)
  ret void
}

define void @f2() {
entry:
  call void @f3(ptr @g6) memory(argmem: readwrite, inaccessiblemem: readwrite)
  ret void
}
