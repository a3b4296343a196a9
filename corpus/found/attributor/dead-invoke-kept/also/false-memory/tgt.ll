declare dereferenceable(1) ptr @f6() memory(read, inaccessiblemem: none, target_mem0: none, target_mem1: none)

declare void @f()

define void @f5() mustprogress nofree nosync nounwind willreturn memory(none) personality ptr @f {
entry:
  %call = call ptr @f6() nounwind memory(read)
  br label %bb.1

bb:
  unreachable

bb.1:
  ret void
}
