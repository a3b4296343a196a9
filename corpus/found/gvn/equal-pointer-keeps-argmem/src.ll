@g7 = external global i32

define void @f6(ptr %p) memory(read, argmem: readwrite) {
entry:
  %cmp = icmp eq ptr %p, @g7
  br i1 %cmp, label %bb, label %bb.1

bb:
  store i32 0, ptr %p, align 4
  br label %bb.1

bb.1:
  ret void
}

define void @f2() {
entry:
  call void @f6(ptr @g7)
  ret void
}
