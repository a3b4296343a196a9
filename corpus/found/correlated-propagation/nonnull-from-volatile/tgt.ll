declare void @f(ptr)

define void @f12(ptr %p) {
entry:
  %load = load volatile i32, ptr %p, align 4
  br label %bb

bb:
  call void @f(ptr nonnull %p)
  ret void
}
