@g1 = external global <2 x i32>

define internal void @f5(ptr %p) {
entry:
  store i32 0, ptr %p, align 4
  ret void
}

define void @f11() {
entry:
  call void @f5(ptr getelementptr inbounds (i8, ptr @g1, i64 4)) memory(argmem: write)
  ret void
}
