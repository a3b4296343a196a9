declare void @f1(ptr dereferenceable(4))

define ptr @f2(ptr %p) {
entry:
  call void @f1(ptr %p)
  ret ptr %p
}
