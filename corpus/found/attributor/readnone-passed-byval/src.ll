define void @f(ptr byval(i64) %p) {
entry:
  store i32 0, ptr %p, align 1
  ret void
}

define void @f0(ptr %p) {
entry:
  call void @f(ptr byval(i64) %p)
  ret void
}
