define internal void @f11(i8 %p.0.val) null_pointer_is_valid {
entry:
  ret void
}

define void @f10() {
entry:
  %.val = load i8, ptr null, align 1
  call void @f11(i8 %.val)
  ret void
}
