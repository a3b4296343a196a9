; false: `noundef` on the result of @is_five

define i1 @is_five(i1 %c) {
  %n = select i1 %c, i32 1, i32 2
  %five = icmp eq i32 %n, 5
  ret i1 %five
}
