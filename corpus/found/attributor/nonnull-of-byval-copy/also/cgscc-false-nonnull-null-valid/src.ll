define void @f0(ptr byval(i32) %p) {
entry:
  ret void
}

define void @f6(ptr %p) null_pointer_is_valid {
entry:
  call void @f0(ptr byval(i32) %p)
  ret void
}
