declare ptr @f(i64) allockind("alloc,uninitialized") allocsize(0)

declare void @f1(ptr nofree captures(none))

define void @f11() {
entry:
  %call = call ptr @f(i64 1)
  tail call void @f1(ptr %call)
  ret void
}
