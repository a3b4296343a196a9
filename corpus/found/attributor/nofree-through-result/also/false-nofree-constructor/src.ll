@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @f0, ptr null }]

declare void @f(ptr)

declare void @f0()

declare ptr @f15(ptr)

define void @f10(ptr %p) {
entry:
  %call = call ptr @f15(ptr nofree %p)
  call void @f(ptr %call)
  ret void
}
