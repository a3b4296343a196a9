; false: `dereferenceable(16)` on the result of @second_half

define ptr @second_half(ptr dereferenceable_or_null(32) %p) {
  %half = getelementptr inbounds i8, ptr %p, i64 16
  ret ptr %half
}
