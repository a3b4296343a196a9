; passes: shrink-constants, narrow-types
; keep: i16 9
%pair = type { i32, [8 x i64] }

@table = global [4 x i16] [i16 3, i16 9, i16 27, i16 81]

define ptr @f(ptr %p) {
  %object = alloca %pair
  %slot = getelementptr inbounds %pair, ptr %p, i64 0, i32 1, i64 5
  store i8 -100, ptr %slot
  ret ptr %slot
}
