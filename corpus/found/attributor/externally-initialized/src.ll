@g13 = internal externally_initialized global i32 0

define i32 @f11() {
entry:
  %load = load i32, ptr @g13, align 4
  ret i32 %load
}
