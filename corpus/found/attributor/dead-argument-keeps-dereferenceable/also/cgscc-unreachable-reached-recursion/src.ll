@g7 = external constant i16

declare void @f5()

define void @f2(ptr dereferenceable(1) %p) {
entry:
  br i1 false, label %bb, label %bb.1

bb:
  call void @f0()
  ret void

bb.1:
  call void @f5()
  ret void
}

define void @f0() {
entry:
  call void @f2(ptr @g7)
  ret void
}
