; false: `nonnull` on parameter 0 of @same

declare void @note(ptr) nounwind willreturn memory(none)

define ptr @same(ptr %p) {
  call void @note(ptr nonnull %p)
  ret ptr %p
}
