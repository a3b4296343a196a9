define internal ptr @f6(ptr %p) {
entry:
  store ptr null, ptr %p, align 32
  ret ptr %p
}

define internal dereferenceable(8) ptr @f5(ptr returned %p) {
entry:
  %call = call ptr @f6(ptr %p)
  ret ptr %call
}

declare void @f()

define void @f3(ptr %p) {
entry:
  %call = call ptr @f5(ptr %p)
  call void @f()
  unreachable
}
