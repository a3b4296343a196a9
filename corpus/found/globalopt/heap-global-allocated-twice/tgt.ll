@g5.body.0 = internal unnamed_addr global ptr undef, align 8

declare ptr @f() local_unnamed_addr

define ptr @f0(i8 %x) local_unnamed_addr {
entry:
  %call.1 = call ptr @f()
  store ptr %call.1, ptr @g5.body.0, align 8
  %cmp = icmp ult i8 %x, 1
  br i1 %cmp, label %bb, label %bb.3

bb:
  %call.2 = call ptr @f0(i8 1)
  br label %bb.3

bb.3:
  %load.4 = load ptr, ptr @g5.body.0, align 8
  ret ptr %load.4
}
