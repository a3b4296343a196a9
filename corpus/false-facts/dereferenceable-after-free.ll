; false: `dereferenceable(4)` on parameter 0 of @report

declare void @clean_up(ptr)
declare void @record(ptr)

define internal void @report(ptr %item) noinline {
  call void @record(ptr %item)
  ret void
}

define void @finish(ptr %item) {
  store i32 0, ptr %item
  call void @clean_up(ptr %item)
  call void @report(ptr %item)
  ret void
}
