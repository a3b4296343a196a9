declare ptr @f(i64) allockind("alloc,uninitialized") allocsize(0)

declare void @f1(ptr nofree captures(none))

define void @f11() {
entry:
  %call.h2s = alloca i8, i64 1, align 1
  tail call void @f1(ptr nofree captures(none) %call.h2s)
  ret void
}
