declare void @f(...)

define void @f1() mustprogress nofree noreturn nosync nounwind willreturn memory(none) personality ptr @f {
entry:
  call void @f1() noreturn nounwind memory(none)
  unreachable

bb:
  unreachable

bb.1:
  unreachable
}
