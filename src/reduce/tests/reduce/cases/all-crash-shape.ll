; keep: = load i32, ptr %call
; keep: = call ptr %
source_filename = "list.c"
target triple = "x86_64-unknown-linux-gnu"

%struct.list = type { ptr, i64, ptr }

@count = internal global i32 0, align 4

define internal fastcc i32 @first(ptr noundef %list, i1 %skip) nounwind {
entry:
  br i1 %skip, label %done, label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %slot = getelementptr inbounds %struct.list, ptr %list, i64 %i, i32 2
  %get = load ptr, ptr %slot, align 8
  %call = call ptr %get(ptr %list, i64 %i)
  %head = load i32, ptr %call, align 4
  store i32 %head, ptr @count, align 4
  %next = add nuw i64 %i, 1
  %more = icmp ne i32 %head, 0
  br i1 %more, label %loop, label %done
done:
  %result = phi i32 [ -1, %entry ], [ %head, %loop ]
  ret i32 %result
}

define i32 @api(ptr %list) {
  %r = call fastcc i32 @first(ptr %list, i1 false)
  ret i32 %r
}
