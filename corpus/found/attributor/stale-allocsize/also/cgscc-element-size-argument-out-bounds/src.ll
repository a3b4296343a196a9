define internal ptr @f8(i64 %x) allocsize(0) {
entry:
  ret ptr null
}

define void @f3() {
entry:
  %call = call ptr @f8(i64 0)
  ret void
}
