; A store that does not dominate the load is not forwarded.
; passes: forward-stores
@table = global [2 x i32] [i32 7, i32 8]

define i32 @f(ptr %p, ptr %q, i32 %x, i1 %c) {
entry:
  store i32 %x, ptr %p
  br i1 %c, label %side, label %join
side:
  store i32 1, ptr %p
  store i32 2, ptr %q
  br label %join
join:
  %a = load i32, ptr %p
  %b = load i32, ptr %q
  %first = load i32, ptr @table
  %sum = add i32 %a, %b
  %r = add i32 %sum, %first
  ret i32 %r
}
