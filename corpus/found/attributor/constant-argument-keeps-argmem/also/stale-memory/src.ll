@g2 = external global i8

define internal i8 @f7(ptr %p, i8 %x) {
entry:
  store i8 0, ptr %p, align 1
  ret i8 %x
}

define i8 @f6(i8 %x) {
entry:
  %call = call i8 @f7(ptr @g2, i8 %x) memory(argmem: write)
  ret i8 %call
}
