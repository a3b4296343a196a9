declare ptr @f(ptr returned)

define ptr @f10(ptr noalias %p) {
entry:
  %call = call ptr @f(ptr %p)
  ret ptr %call
}
