; false: `captures(none)` on parameter 0 of @is_missing

define i1 @is_missing(ptr %p) {
  %field = getelementptr inbounds i8, ptr %p, i64 5
  %missing = icmp eq ptr %field, null
  ret i1 %missing
}
