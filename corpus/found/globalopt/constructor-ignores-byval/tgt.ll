@g3 = global i64 1
@llvm.global_ctors = appending global [0 x { i32, ptr, ptr }] zeroinitializer

define void @f5(ptr byval(i64) align 8 %p) local_unnamed_addr {
entry:
  store i64 1, ptr %p, align 8
  ret void
}

define void @f0() local_unnamed_addr {
entry:
  call void @f5(ptr byval(i64) @g3)
  ret void
}
