; A dropped parameter becomes the constant that a call passes.
; passes: arguments
; keep: %kept,
declare void @sink(i32, ptr)

define internal i32 @callee(i64 %unused, i32 noundef %kept, i32 %constant) {
  %r = mul i32 %kept, %constant
  call void @sink(i32 %r, ptr null)
  ret i32 %r
}

define i32 @caller() {
  %r = call i32 @callee(i64 1, i32 noundef 2, i32 3)
  ret i32 %r
}
