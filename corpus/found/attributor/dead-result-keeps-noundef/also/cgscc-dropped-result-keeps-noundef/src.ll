define internal noundef i32 @f() {
entry:
  ret i32 0
}

define void @f8(i32 %x) {
entry:
  %call = call i32 @f() [ "note"(i32 %x) ]
  ret void
}
