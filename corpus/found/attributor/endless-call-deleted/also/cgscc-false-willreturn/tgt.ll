@g1 = external global i8

declare void @f()

define void @f0(ptr nofree readnone captures(none) %p) mustprogress nofree noreturn nosync nounwind willreturn memory(none) personality ptr @f {
entry:
  call void @f0(ptr noalias nofree nonnull readnone captures(none) dereferenceable(1) undef) noreturn nounwind memory(none)
  unreachable

bb:
  unreachable

bb.1:
  unreachable
}
