define void @f() {
entry:
  call void @f2(i64 0, i64 0)
  ret void
}

define void @f2(ptr %p, ptr %p.1) {
entry:
  ret void
}
