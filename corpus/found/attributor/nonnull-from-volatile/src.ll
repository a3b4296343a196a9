define ptr @f2(ptr %p) {
entry:
  %load = load volatile i8, ptr %p, align 4
  ret ptr %p
}
