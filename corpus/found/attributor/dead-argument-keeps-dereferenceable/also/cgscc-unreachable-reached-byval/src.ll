declare void @f3()

define void @f1(ptr byval(i16) %p) {
entry:
  call void @f3()
  br i1 false, label %bb, label %bb.1

bb:
  call void @f0(ptr null)
  br label %bb.1

bb.1:
  unreachable
}

define void @f0(ptr %p) {
entry:
  call void @f1(ptr byval(i16) %p)
  ret void
}
