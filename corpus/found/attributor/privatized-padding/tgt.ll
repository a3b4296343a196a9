declare void @f2(ptr)

define internal void @f1(i33 %0) memory(readwrite, argmem: none) {
entry:
  %p.priv = alloca i33, align 8
  store i33 %0, ptr %p.priv, align 4
  call void @f2(ptr nonnull dereferenceable(5) %p.priv)
  ret void
}

define void @f0(ptr nonnull readonly captures(none) %p) {
entry:
  %0 = load i33, ptr %p, align 1
  call void @f1(i33 %0)
  ret void
}
