define ptr @f14() {
entry:
  ret ptr undef
}
