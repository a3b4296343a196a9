declare void @f4(ptr)

define void @f2(ptr %p, i1 %c) {
entry:
  br i1 %c, label %bb, label %bb.1

bb:
  store ptr null, ptr %p, align 8
  call void @f4(ptr %p)
  ret void

bb.1:
  store ptr null, ptr %p, align 1
  ret void
}
