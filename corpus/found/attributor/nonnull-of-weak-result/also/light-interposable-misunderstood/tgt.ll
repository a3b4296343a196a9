declare void @f()

define weak nonnull ptr @f4(ptr %p) {
entry:
  ret ptr @f
}

define void @f3() {
entry:
  %call = call nonnull ptr @f4(ptr null)
  %call.1 = call ptr @f4(ptr nonnull %call)
  ret void
}
