@g3 = global i32 poison

define void @f2() {
entry:
  store i32 undef, ptr @g3, align 4
  ret void
}
