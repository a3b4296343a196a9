declare ptr @malloc(i64) allockind("alloc,uninitialized") allocsize(0)

define void @f3() {
entry:
  %call.h2s = alloca i8, i64 16, align 1
  store [2 x i64] zeroinitializer, ptr %call.h2s, align 8
  ret void
}
