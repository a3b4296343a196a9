define void @f(ptr %x) {
entry:
  call void @work()
  call void @work()
  br label %next
next:
  ret void
}

declare void @work()
