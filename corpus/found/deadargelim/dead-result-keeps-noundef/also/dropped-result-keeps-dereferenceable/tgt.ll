define internal void @f6(ptr %p) {
entry:
  store ptr null, ptr %p, align 32
  ret void
}

define internal dereferenceable(8) ptr @f5(ptr returned %p) {
entry:
  call void @f6(ptr %p)
  ret ptr poison
}

declare void @f()

define void @f3(ptr %p) {
entry:
  %call = call ptr @f5(ptr %p)
  call void @f()
  unreachable
}
