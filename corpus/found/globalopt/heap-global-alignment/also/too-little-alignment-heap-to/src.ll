@g6 = internal global ptr null

declare ptr @calloc(i64, i64) allockind("alloc,zeroed") allocsize(0,1)

define void @f4() {
entry:
  %call = call ptr @calloc(i64 1, i64 4)
  store ptr %call, ptr @g6, align 8
  %load = load ptr, ptr @g6, align 8
  %load.1 = load i32, ptr %load, align 16
  ret void
}
