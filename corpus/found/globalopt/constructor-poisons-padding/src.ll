@g1 = global { { i8, i32 }, i32 } zeroinitializer
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 101, ptr @f0, ptr null }]

define void @f0() {
entry:
  store { { i8, i32 }, i32 } poison, ptr @g1, align 4
  ret void
}
