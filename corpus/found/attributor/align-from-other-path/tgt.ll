declare void @f4(ptr)

define void @f2(ptr nonnull dereferenceable(8) %p, i1 noundef %c) {
entry:
  br i1 %c, label %bb, label %bb.1

bb:
  store ptr null, ptr %p, align 8
  call void @f4(ptr nonnull align 8 dereferenceable(8) %p)
  ret void

bb.1:
  store ptr null, ptr %p, align 8
  ret void
}
