define ptr @f0() {
entry:
  ret ptr undef
}
