declare void @f(ptr readnone captures(none) dereferenceable(8))

define void @f0() {
entry:
  %alloca = alloca ptr, align 8
  call void @f(ptr %alloca)
  ret void
}
