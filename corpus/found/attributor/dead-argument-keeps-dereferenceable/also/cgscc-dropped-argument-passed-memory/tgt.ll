declare void @f5()

define void @f4(ptr noalias nofree nonnull readnone byval([2 x i32]) align 4 captures(none) dereferenceable(8) %p) {
entry:
  call void @f5()
  call void @f4(ptr noalias nofree nonnull readonly byval([2 x i32]) align 4 captures(none) dereferenceable(8) undef)
  ret void
}
