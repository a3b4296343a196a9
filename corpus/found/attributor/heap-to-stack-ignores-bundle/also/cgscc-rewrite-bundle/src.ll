declare ptr @f(i64, i64) allockind("alloc,zeroed") allocsize(0,1)

declare void @f1()

define void @f0() {
entry:
  %call = call ptr @f(i64 1, i64 1)
  call void @f1() [ "note"(ptr %call) ]
  ret void
}
