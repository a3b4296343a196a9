declare void @f() memory(none)

declare ptr @malloc(i64) allockind("alloc,uninitialized")

define void @f4() nofree nosync memory(none) {
entry:
  call void @f() [ "deopt"(i16 undef) ]
  ret void
}
