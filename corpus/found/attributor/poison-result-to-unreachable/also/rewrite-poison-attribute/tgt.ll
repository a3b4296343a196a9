declare range(i8 0, 2) i8 @f1()

define i8 @f3(i8 %x) {
entry:
  %call = call i8 @f1()
  ret i8 %call
}

declare void @f2(i8)

define void @f0() {
entry:
  %call = call range(i8 6, 15) i8 @f3(i8 undef)
  %call.1 = call range(i8 0, 2) i8 @f3(i8 undef)
  call void @f2(i8 undef)
  ret void
}
