define [2 x double] @f6() {
entry:
  ret [2 x double] undef
}
