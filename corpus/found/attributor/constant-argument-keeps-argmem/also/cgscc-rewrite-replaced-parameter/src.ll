@g2 = external global double

define internal void @f4(ptr %p) memory(read, argmem: readwrite, inaccessiblemem: none) {
entry:
  store i32 0, ptr %p, align 8
  ret void
}

define void @f3() {
entry:
  call void @f4(ptr @g2)
  ret void
}
