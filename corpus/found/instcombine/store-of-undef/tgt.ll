@g3 = global i32 poison

define void @f2() {
entry:
  ret void
}
