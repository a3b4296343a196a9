; The other `ret` gets a zero, the phi loses an edge, and the blocks that are cut off go. Both
; calls follow, the one with another type too, and `returned` and `nonnull` go.
; passes: instructions-to-return
; keep: udiv
; keep: %join
; keep: i1 %c, label %work
; keep: @callers
; keep: store ptr
define nonnull ptr @f(ptr returned %p, i32 %x, i1 %c) {
entry:
  br i1 %c, label %work, label %join
work:
  %q = udiv i32 7, %x
  store i32 %q, ptr %p
  br label %more
more:
  br label %join
join:
  %from = phi i8 [ 0, %entry ], [ 1, %more ]
  store i8 %from, ptr %p
  ret ptr %p
}

define void @callers(ptr %p) {
  %a = call nonnull ptr @f(ptr returned %p, i32 1, i1 true)
  %b = call i8 @f(ptr %p)
  store ptr %a, ptr %p
  ret void
}
