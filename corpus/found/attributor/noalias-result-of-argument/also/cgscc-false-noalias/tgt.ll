declare ptr @f(ptr returned)

define noalias ptr @f10(ptr noalias %p) {
entry:
  %call = call noalias ptr @f(ptr %p)
  ret ptr %call
}
