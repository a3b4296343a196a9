@g4 = external global i24

define void @f2(ptr byval(i24) %p, i1 %c) {
entry:
  br i1 %c, label %bb, label %bb.1

bb:
  call void @f2(ptr byval(i24) @g4, i1 false)
  br label %bb.1

bb.1:
  ret void
}
