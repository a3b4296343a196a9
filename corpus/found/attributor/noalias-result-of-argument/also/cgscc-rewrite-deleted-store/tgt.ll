declare ptr @f2(ptr returned)

define noalias ptr @f1(ptr noalias %p) {
entry:
  %call = call noalias ptr @f2(ptr %p)
  ret ptr %call
}

define void @f0(ptr %p) {
entry:
  %call = call ptr @f1(ptr %p)
  ret void
}
