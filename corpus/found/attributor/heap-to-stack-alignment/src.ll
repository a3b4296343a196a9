declare ptr @malloc(i64) allockind("alloc,uninitialized") allocsize(0)

define void @f3() {
entry:
  %call = call ptr @malloc(i64 16)
  store [2 x i64] zeroinitializer, ptr %call, align 8
  ret void
}
