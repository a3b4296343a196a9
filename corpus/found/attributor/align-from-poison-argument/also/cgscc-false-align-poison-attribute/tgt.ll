declare void @f4(ptr align 4)

define align 4 ptr @f3(ptr returned align 4 %p) {
entry:
  call void @f4(ptr align 4 %p)
  ret ptr %p
}
