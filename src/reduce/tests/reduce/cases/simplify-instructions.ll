; passes: simplify-instructions
; keep: store i32 %y
define void @f(ptr %p, i32 %x, i32 %z, i1 %c) {
entry:
  %y = zext i1 %c to i32
  br label %loop
loop:
  %i = phi i32 [ %next, %loop ], [ %y, %entry ]
  %next = add i32 %i, 1
  %chosen = select i1 %c, i32 %x, i32 %i
  %slot = getelementptr i8, ptr %p, i64 4
  store i32 %chosen, ptr %slot
  store i32 %y, ptr %slot
  br label %loop
}
