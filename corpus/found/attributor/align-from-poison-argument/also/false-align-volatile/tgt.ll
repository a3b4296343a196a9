declare void @f2(ptr)

define void @f0(ptr align 64 %p) {
entry:
  call void @f2(ptr align 64 %p)
  %load = load volatile i8, ptr %p, align 64
  ret void
}
