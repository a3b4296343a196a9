@g3 = internal global ptr null

define void @f4(ptr %p) {
entry:
  store ptr %p, ptr @g3, align 8
  ret void
}

define void @f() {
entry:
  %load = load ptr, ptr @g3, align 8
  store i8 0, ptr %load, align 1
  ret void
}
