declare range(i8 1, 2) i8 @f11(i1, ptr, i1)

define i8 @f9(i1 %c, ptr %p, i1 %c.1) {
entry:
  %call = musttail call i8 @f11(i1 false, ptr null, i1 false)
  ret i8 %call
}
