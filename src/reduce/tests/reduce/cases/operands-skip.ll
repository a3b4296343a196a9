; passes: operands-skip, operands-to-args
@g = global i32 0

define void @f(ptr %p) {
  %slot = getelementptr i8, ptr %p, i64 4
  %v = load i32, ptr @g
  store i32 %v, ptr %slot
  ret void
}
