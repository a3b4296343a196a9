@g5 = external global ptr

define internal nonnull align 8 dereferenceable(8) ptr @f4() mustprogress nofree norecurse nosync nounwind willreturn memory(none) {
entry:
  ret ptr undef
}

define void @f() noinline optnone {
entry:
  %call = call ptr @f4()
  ret void
}
