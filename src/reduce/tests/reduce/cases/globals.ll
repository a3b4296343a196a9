; passes: special-globals, aliases, ifuncs, global-variables, global-initializers
; keep: ptr @needed
; keep: i32 2, ptr @start
@needed = internal global i32 5
@lost = global i32 6
@unused = constant ptr @lost
@second_name = alias i32, ptr @lost
@chosen = ifunc void (), ptr @resolve
@llvm.global_ctors = appending global [2 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 1, ptr @start, ptr null }, { i32, ptr, ptr } { i32 2, ptr @start, ptr null }]

define ptr @resolve() {
  ret ptr @start
}

define void @start() {
  %v = load i32, ptr @needed
  store i32 %v, ptr @second_name
  call void @chosen()
  ret void
}
