@g3 = global i64 0
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 101, ptr @f0, ptr null }]

define void @f5(ptr byval(i64) align 8 %p) {
entry:
  store i64 1, ptr %p, align 8
  ret void
}

define void @f0() {
entry:
  call void @f5(ptr byval(i64) @g3)
  ret void
}
