; A function that loses its last caller becomes external, and an alias of a lost body a declaration.
; passes: function-bodies
; keep: udiv
$outer = comdat any

@other_name = alias i32 (i32), ptr @outer
@label = global ptr blockaddress(@outer, %exit)

define internal i32 @inner(i32 %x) {
  %q = udiv i32 7, %x
  ret i32 %q
}

define weak_odr i32 @outer(i32 %x) comdat {
  %r = call i32 @inner(i32 %x)
  br label %exit
exit:
  ret i32 %r
}
