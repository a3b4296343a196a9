declare void @f()

define void @f0(ptr nofree nonnull readnone captures(none) dereferenceable(16) %p) {
entry:
  call void @f()
  call void @f0(ptr noalias nofree nonnull readnone captures(none) dereferenceable(16) undef)
  ret void
}
