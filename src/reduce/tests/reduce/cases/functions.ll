; passes: functions
; keep: define i32 @main
@table = global ptr @helper
@llvm.used = appending global [2 x ptr] [ptr @helper, ptr @table], section "llvm.metadata"

declare void @never_called()

define i32 @helper() {
  ret i32 1
}

define void @beyond_main() {
  ret void
}

define i32 @main() {
  %r = call i32 @helper()
  ret i32 %r
}
