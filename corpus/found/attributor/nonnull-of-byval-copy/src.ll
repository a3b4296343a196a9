define void @f10(ptr byval(i32) %p) {
entry:
  ret void
}

define void @f12() null_pointer_is_valid {
entry:
  call void @f10(ptr byval(i32) null)
  ret void
}
