define void @f3(ptr byval(ptr) %p, i1 %c) memory(readwrite, argmem: read) {
entry:
  br i1 %c, label %bb, label %bb.1

bb:
  call void @f3(ptr byval(ptr) %p, i1 false)
  br label %bb.1

bb.1:
  ret void
}
