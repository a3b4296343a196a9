@g5 = internal global ptr null

declare ptr @malloc(i64) allockind("alloc,uninitialized") allocsize(0)

declare ptr @f()

define ptr @f0(i8 %x) {
entry:
  %call = call ptr @malloc(i64 8)
  store ptr %call, ptr @g5, align 8
  %load = load ptr, ptr @g5, align 8
  %call.1 = call ptr @f()
  store ptr %call.1, ptr %load, align 16
  %cmp = icmp ult i8 %x, 1
  br i1 %cmp, label %bb, label %bb.3

bb:
  %call.2 = call ptr @f0(i8 1)
  br label %bb.3

bb.3:
  %load.4 = load ptr, ptr %load, align 1
  ret ptr %load.4
}
