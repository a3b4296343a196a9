declare void @f()

define internal ptr @f11(i64 %x) allocsize(0) {
entry:
  call void @f()
  ret ptr null
}

define void @f10() {
entry:
  %call = call ptr @f11(i64 0)
  ret void
}
