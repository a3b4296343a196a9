@g11 = external global ptr

define ptr @f1() {
entry:
  ret ptr getelementptr (i32, ptr @g11, i64 -16)
}
