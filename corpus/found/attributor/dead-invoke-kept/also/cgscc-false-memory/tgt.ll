declare void @f()

declare dereferenceable(8) ptr @f1() nounwind memory(read)

define void @f4() mustprogress nofree nosync nounwind willreturn memory(none) personality ptr @f {
entry:
  %call = call ptr @f1() nounwind memory(read)
  br label %bb.1

bb:
  unreachable

bb.1:
  ret void
}
