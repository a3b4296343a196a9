define internal ptr @f4(i32 %x, i64 %x.1) allocsize(1) {
entry:
  ret ptr null
}

define void @f7(ptr %p, ptr %p.1) {
entry:
  %add = add i8 0, 0
  %cmp = icmp ult i8 %add, 1
  br i1 %cmp, label %bb, label %bb.2

bb:
  call void @f7(ptr %p.1, ptr null)
  br label %bb.2

bb.2:
  store i8 0, ptr %p, align 2
  ret void
}

define void @f3() {
entry:
  %call = call ptr @f4(i32 0, i64 0)
  %select = select i1 false, ptr null, ptr null
  call void @f7(ptr %select, ptr %call)
  ret void
}
