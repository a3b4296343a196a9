@g3 = internal externally_initialized global i32 0

define i32 @f0() {
entry:
  %load = load i32, ptr @g3, align 1
  ret i32 %load
}
