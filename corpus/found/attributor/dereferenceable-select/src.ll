@g2 = external global ptr
@g4 = external global ptr

define ptr @f0(i1 %c) {
entry:
  %select = select i1 %c, ptr @g2, ptr @g4
  ret ptr %select
}
