@g1 = local_unnamed_addr global { { i8, i32 }, i32 } poison
@llvm.global_ctors = appending global [0 x { i32, ptr, ptr }] zeroinitializer

define void @f0() local_unnamed_addr {
entry:
  store { { i8, i32 }, i32 } poison, ptr @g1, align 4
  ret void
}
