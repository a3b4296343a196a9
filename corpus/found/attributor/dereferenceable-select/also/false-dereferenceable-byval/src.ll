@g1 = external global i32

define ptr @f0(ptr byval(i32) %p, i1 %c) {
entry:
  %select = select i1 %c, ptr %p, ptr @g1
  ret ptr %select
}
