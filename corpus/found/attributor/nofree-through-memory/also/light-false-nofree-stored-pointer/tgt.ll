declare void @f()

define void @f5(ptr nofree %p, ptr nofree nonnull writeonly captures(none) %p.1) {
entry:
  store ptr %p, ptr %p.1, align 8
  call void @f()
  ret void
}
