@g9 = external global i8

declare void @f3()

define internal nonnull dereferenceable(1) ptr @f2() {
entry:
  call void @f3()
  ret ptr undef
}

define void @f1() {
entry:
  %call = call ptr @f2()
  ret void
}
