declare ptr @f(i64) allockind("alloc,uninitialized") allocsize(0)

declare void @f6(ptr nofree captures(none))

define void @f5() {
entry:
  %call = call ptr @f(i64 1)
  tail call void @f6(ptr %call)
  ret void
}
