declare void @f3()

define internal noalias noundef align 4294967296 ptr @f2() {
entry:
  call void @f3()
  ret ptr undef
}

define void @f1() {
entry:
  %call = call ptr @f2()
  ret void
}
