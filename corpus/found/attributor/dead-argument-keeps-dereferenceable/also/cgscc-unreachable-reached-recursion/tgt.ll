@g7 = external constant i16

declare void @f5()

define void @f2(ptr nofree noundef nonnull readnone captures(none) dereferenceable(1) %p) {
entry:
  br i1 false, label %bb, label %bb.1

bb:
  unreachable

bb.1:
  call void @f5()
  ret void
}

define void @f0() {
entry:
  unreachable
}
