declare ptr @f(i64) allockind("alloc,uninitialized") allocsize(0)

declare void @f6(ptr nofree captures(none))

define void @f5() {
entry:
  %call.h2s = alloca i8, i64 1, align 1
  tail call void @f6(ptr nofree captures(none) %call.h2s)
  ret void
}
