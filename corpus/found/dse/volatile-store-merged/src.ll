@g12 = global i64 0

define void @f1() {
entry:
  store i64 0, ptr @g12, align 8
  store volatile i8 0, ptr getelementptr inbounds nuw (i8, ptr @g12, i64 4), align 2
  ret void
}
