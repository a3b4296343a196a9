; passes: tidy-names
; keep: @main
@.str.17 = constant i8 0

declare void @llvm.trap()

define i32 @sqlite3VdbeExec(ptr %0, i1 %1) {
  %3 = load i32, ptr %0
  br i1 %1, label %4, label %if.end.i.i
4:
  call void @llvm.trap()
  unreachable
if.end.i.i:
  ret i32 %3
}

define i32 @main() {
  %1 = call i32 @sqlite3VdbeExec(ptr @.str.17, i1 false)
  ret i32 %1
}
