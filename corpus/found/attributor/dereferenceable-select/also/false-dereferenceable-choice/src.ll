@g4 = external global <4 x i32>
@g5 = external global <4 x i32>

define ptr @f3(i1 %c) {
entry:
  %select = select i1 %c, ptr @g4, ptr @g5
  ret ptr %select
}
