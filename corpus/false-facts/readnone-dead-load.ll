; false: `writeonly` on parameter 0 of @peek

define void @peek(ptr %p) {
  %unused = load i32, ptr %p
  ret void
}
