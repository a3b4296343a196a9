@g10 = external global i8

define ptr @f8() {
entry:
  ret ptr getelementptr (i8, ptr @g10, i64 -64)
}
