declare i64 @f() nocreateundeforpoison

define i64 @f1(...) {
entry:
  %call = call i64 @f()
  ret i64 %call
}

define void @f16(...) {
entry:
  %call = call range(i64 2, 681395766653475695) i64 (...) @f1()
  ret void
}
