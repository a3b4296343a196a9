declare void @f4(ptr align 4)

define ptr @f3(ptr %p) {
entry:
  call void @f4(ptr %p)
  ret ptr %p
}
