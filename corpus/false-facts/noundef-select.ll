; false: `noundef` on the result of @status

define i32 @status(i1 %failed) {
  %code = select i1 %failed, i32 -3, i32 0
  ret i32 %code
}
