declare void @f3()

define void @f1(ptr noalias nofree noundef nonnull readnone byval(i16) captures(none) dereferenceable(2) %p) noreturn {
entry:
  call void @f3()
  br i1 false, label %bb, label %bb.1

bb:
  unreachable

bb.1:
  unreachable
}

define void @f0(ptr nofree nonnull readnone captures(none) %p) noreturn {
entry:
  unreachable
}
