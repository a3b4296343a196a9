define ptr @f0(ptr %p) {
entry:
  store volatile i32 0, ptr %p, align 1
  ret ptr %p
}
