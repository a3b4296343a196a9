declare void @f()

declare ptr @f1(i64, i64) allockind("alloc,zeroed") allocsize(0,1)

define void @f0() {
entry:
  %call = call ptr @f1(i64 1, i64 1)
  call void @f() [ "note"(ptr %call) ]
  ret void
}
