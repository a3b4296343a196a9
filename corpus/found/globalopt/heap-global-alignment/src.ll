@g13 = internal global ptr null

declare ptr @malloc(i64) allockind("alloc,uninitialized") allocsize(0)

define void @f12([3 x i24] %x) {
entry:
  %call = call ptr @malloc(i64 12)
  store [3 x i24] %x, ptr %call, align 4
  store ptr %call, ptr @g13, align 8
  %load = load ptr, ptr @g13, align 8
  %load.1 = load i8, ptr %load, align 4
  ret void
}
