@g6 = external global i32

declare void @f5(ptr)

define internal void @f12(ptr %p) {
entry:
  call void @f5(ptr %p)
  ret void
}

define void @f10() {
entry:
  call void @f12(ptr @g6) memory(write, argmem: read, inaccessiblemem: none)
  ret void
}
