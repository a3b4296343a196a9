; false: `memory(none)` on @get

@limit = internal global i32 7

define i32 @get() {
  %v = load i32, ptr @limit
  ret i32 %v
}
