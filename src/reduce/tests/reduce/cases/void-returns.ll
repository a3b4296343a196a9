; passes: void-returns
define noundef i32 @f(i32 returned %x) {
  %r = call noundef i32 @f(i32 %x)
  %s = add i32 %r, 1
  ret i32 %s
}
