declare void @f4(ptr)

define void @f0(ptr dereferenceable(16) %p, ptr %p.1, i1 %c) {
entry:
  br i1 %c, label %bb, label %bb.2

bb:
  call void @f0(ptr %p, ptr null, i1 false)
  br label %bb.2

bb.2:
  call void @f4(ptr writable %p)
  ret void
}
