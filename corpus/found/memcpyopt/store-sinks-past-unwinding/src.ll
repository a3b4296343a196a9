declare void @f() memory(inaccessiblemem: readwrite)

define void @f0(ptr %p) {
entry:
  store i8 0, ptr %p, align 2
  call void @f()
  store i8 0, ptr %p, align 2
  store i8 0, ptr %p, align 2
  ret void
}
