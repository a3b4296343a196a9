declare ptr @calloc(i64, i64) allockind("alloc,zeroed") allocsize(0,1)

define void @f1() {
entry:
  %call = call ptr @calloc(i64 1, i64 8)
  store ptr null, ptr %call, align 8
  ret void
}
