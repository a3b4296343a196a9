define i8 @f3(ptr %p, <4 x i8> %x) {
entry:
  store <4 x i8> %x, ptr %p, align 4
  %load = load i8, ptr %p, align 4
  ret i8 %load
}
