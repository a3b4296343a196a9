declare ptr @f()

define internal void @f5(ptr %p, ...) null_pointer_is_valid {
entry:
  br i1 false, label %bb, label %bb.1

bb:
  call void @f0()
  br label %bb.1

bb.1:
  store i32 0, ptr null, align 8
  ret void
}

declare void @f2()

define void @f0() {
entry:
  %call = call ptr @f()
  store ptr null, ptr %call, align 1
  call void (ptr, ...) @f5(ptr %call)
  call void @f2()
  unreachable
}
