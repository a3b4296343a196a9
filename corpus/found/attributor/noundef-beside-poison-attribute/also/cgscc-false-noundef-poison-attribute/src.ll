@g14 = external global ptr

define align 16 ptr @f13() {
entry:
  ret ptr @g14
}
