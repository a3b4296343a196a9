declare ptr @f2(ptr returned)

define ptr @f1(ptr noalias %p) {
entry:
  %call = call ptr @f2(ptr %p)
  ret ptr %call
}

define void @f0(ptr %p) {
entry:
  %call = call ptr @f1(ptr %p)
  store i32 0, ptr %call, align 8
  ret void
}
