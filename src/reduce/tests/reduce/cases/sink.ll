; passes: sink-defs-to-uses
define i32 @f(i32 %x, i1 %c) {
entry:
  %a = add i32 %x, 1
  %b = mul i32 %a, 3
  %shared = sub i32 0, %x
  br i1 %c, label %then, label %else
then:
  %r = xor i32 %b, %shared
  ret i32 %r
else:
  ret i32 %shared
}
