@g8 = external global i32

define internal void @f7(ptr %p, ptr %p.1) {
entry:
  store i32 0, ptr %p.1, align 4
  ret void
}

define void @f4() {
entry:
  call void @f7(ptr null, ptr @g8) memory(argmem: readwrite, inaccessiblemem: readwrite)
  ret void
}
