declare void @f2(ptr)

define void @f1(ptr noalias nonnull byval(i32) dereferenceable(4) %p) {
entry:
  %gep = getelementptr i32, ptr %p, i64 -1
  call void @f2(ptr dereferenceable_or_null(4) %gep)
  ret void
}
