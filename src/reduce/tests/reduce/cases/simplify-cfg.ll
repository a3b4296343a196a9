; The loop runs once, and the branches take the way that holds the instructions.
; passes: simplify-cfg
; keep: store i8 1
; keep: store i8 2
define void @f(ptr %p, i1 %c, i8 %x) {
entry:
  br label %head
head:
  %i = phi i8 [ 0, %entry ], [ %x, %latch ]
  br i1 %c, label %exit, label %body
body:
  store i8 1, ptr %p
  switch i8 %i, label %latch [ i8 1, label %hop  i8 2, label %hop ]
hop:
  br label %rare
rare:
  store i8 2, ptr %p
  br label %latch
latch:
  br label %head
exit:
  ret void
}
