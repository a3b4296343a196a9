define ptr @f9(ptr %p) {
entry:
  ret ptr %p
}

define ptr @f8(i1 %c, i1 %c.1, ptr %p) {
entry:
  %select = select i1 %c.1, ptr %p, ptr null
  %select.2 = select i1 %c, ptr %select, ptr null
  %call = call ptr @f9(ptr %select.2)
  ret ptr %call
}
