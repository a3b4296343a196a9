@g12 = global i64 0

define void @f1() {
entry:
  store i64 0, ptr @g12, align 8
  ret void
}
