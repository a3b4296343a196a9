define i8 @f3(ptr %p, <4 x i8> %x) {
entry:
  store <4 x i8> %x, ptr %p, align 4
  %0 = bitcast <4 x i8> %x to i32
  %1 = trunc i32 %0 to i8
  ret i8 %1
}
