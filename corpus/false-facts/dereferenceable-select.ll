; false: `dereferenceable(4)` on the result of @either

define ptr @either(ptr dereferenceable(4) %a, ptr dereferenceable(4) %b, i1 %c) {
  %chosen = select i1 %c, ptr %a, ptr %b
  ret ptr %chosen
}
