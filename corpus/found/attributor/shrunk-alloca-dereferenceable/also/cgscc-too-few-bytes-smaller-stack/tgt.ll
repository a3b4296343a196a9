declare void @f(ptr readnone captures(none) dereferenceable(8))

define void @f0() {
entry:
  %alloca1 = alloca i8, i32 0, align 8
  call void @f(ptr noundef readnone captures(none) %alloca1)
  ret void
}
