declare void @f(ptr)

define void @f0() {
entry:
  unreachable
}
