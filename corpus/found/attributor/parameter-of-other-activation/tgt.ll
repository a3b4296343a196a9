@g8 = internal global i8 0

declare void @f()

define i8 @f10(i8 returned %x) {
entry:
  store i8 %x, ptr @g8, align 1
  call void @f()
  ret i8 %x
}
