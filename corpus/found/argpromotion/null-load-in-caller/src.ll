define internal void @f11(ptr %p) null_pointer_is_valid {
entry:
  %load = load i8, ptr %p, align 1
  ret void
}

define void @f10() {
entry:
  call void @f11(ptr null)
  ret void
}
