define ptr @f0() {
entry:
  %call = call ptr @f0()
  ret ptr %call
}
