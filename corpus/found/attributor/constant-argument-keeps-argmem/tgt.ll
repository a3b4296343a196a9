@g6 = external global i32

declare void @f5(ptr)

define internal void @f12() memory(readwrite, argmem: none) {
entry:
  call void @f5(ptr noundef nonnull align 4 dereferenceable(4) @g6)
  ret void
}

define void @f10() {
entry:
  call void @f12() memory(write, argmem: read, inaccessiblemem: none)
  ret void
}
