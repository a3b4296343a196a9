@g11 = external global <2 x i32>

declare void @f10(ptr)

define internal void @f9(i32 %0) memory(readwrite, argmem: none) {
entry:
  %p.priv = alloca i32, align 4
  store i32 %0, ptr %p.priv, align 4
  call void @f10(ptr noundef nonnull align 8 dereferenceable(8) %p.priv)
  ret void
}

define void @f8() {
entry:
  %0 = load i32, ptr @g11, align 8
  call void @f9(i32 %0)
  ret void
}
