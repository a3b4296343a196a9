define internal ptr @f17(ptr %p) {
entry:
  %alloca = alloca ptr, align 64
  store ptr %p, ptr %alloca, align 64
  ret ptr null
}

define internal noundef ptr @f16(ptr returned %p) {
entry:
  %call = call ptr @f17(ptr %p)
  ret ptr %call
}

define void @f12() {
entry:
  %call = call ptr @f16(ptr null)
  ret void
}
