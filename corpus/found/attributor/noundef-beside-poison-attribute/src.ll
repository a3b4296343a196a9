define align 4 ptr @f(ptr noundef %p) {
entry:
  ret ptr %p
}
