define half @f5() {
entry:
  ret half undef
}
