; Functions of one shape lose the same instructions.
; passes: twins
; keep: getelementptr inbounds
define ptr @f(ptr %p) {
  store i8 1, ptr %p
  %q = getelementptr inbounds i8, ptr %p, i64 4
  ret ptr %q
}

define ptr @g(ptr %p) {
  store i8 1, ptr %p
  %q = getelementptr i8, ptr %p, i64 4
  ret ptr %q
}

define void @other(ptr %p) {
  store i8 1, ptr %p
  ret void
}
