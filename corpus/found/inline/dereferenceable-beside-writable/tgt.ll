declare void @f4(ptr)

define void @f0(ptr dereferenceable(16) %p, ptr %p.1, i1 %c) {
entry:
  br i1 %c, label %bb, label %bb.2

bb:
  call void @f4(ptr writable dereferenceable(16) %p)
  br label %bb.2

bb.2:
  call void @f4(ptr writable %p)
  ret void
}
