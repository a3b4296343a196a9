declare void @f2(ptr)

define void @f0() {
entry:
  unreachable
}
