define ptr @f0() {
entry:
  %alloca = alloca i32, align 16
  ret ptr %alloca
}
