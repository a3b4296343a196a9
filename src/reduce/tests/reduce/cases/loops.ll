; A loop is skipped if nothing in it is needed, and else ends after one turn.
; passes: simplify-cfg
; keep: call void @needed
; keep: call void @after
declare void @idle(i32)
declare void @needed(i32)
declare void @after()

define void @f(i32 %n) {
entry:
  br label %first
first:
  %i = phi i32 [ 0, %entry ], [ %i.next, %first.body ]
  %first.goes.on = icmp ult i32 %i, %n
  br i1 %first.goes.on, label %first.body, label %between
first.body:
  call void @idle(i32 %i)
  %i.next = add i32 %i, 1
  br label %first
between:
  call void @after()
  br label %second
second:
  %j = phi i32 [ 0, %between ], [ %j.next, %second.body ]
  %second.goes.on = icmp ult i32 %j, %n
  br i1 %second.goes.on, label %second.body, label %done
second.body:
  call void @needed(i32 %j)
  %j.next = add i32 %j, 1
  br label %second
done:
  ret void
}
