define internal void @f2(i24 %0) memory(readwrite, argmem: none) {
entry:
  %p.priv = alloca i24, align 4
  store i24 %0, ptr %p.priv, align 4
  call void @f1(ptr nonnull dereferenceable(3) %p.priv)
  ret void
}

declare void @f1(ptr)

define void @f0(ptr nonnull readonly captures(none) %p) {
entry:
  %0 = load i24, ptr %p, align 1
  call void @f2(i24 %0)
  ret void
}
