define internal void @f17(ptr %p) {
entry:
  %alloca = alloca ptr, align 64
  store ptr %p, ptr %alloca, align 64
  ret void
}

define internal noundef ptr @f16(ptr returned %p) {
entry:
  call void @f17(ptr %p)
  ret ptr poison
}

define void @f12() {
entry:
  %call = call ptr @f16(ptr null)
  ret void
}
