declare void @f() memory(none)

declare ptr @malloc(i64) allockind("alloc,uninitialized")

define void @f4() {
entry:
  %call = call ptr @malloc(i64 2)
  %load = load i16, ptr %call, align 2
  call void @f() [ "deopt"(i16 %load) ]
  ret void
}
