declare void @f(ptr nonnull)

define void @f2() {
entry:
  %alloca = alloca <{ i16, i8 }>, align 1
  call void @f(ptr noundef null) [ "deopt"(ptr %alloca) ]
  ret void
}
