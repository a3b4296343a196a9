declare void @f() memory(inaccessiblemem: readwrite)

define void @f3(i64 %x) {
entry:
  call void @f() [ "note"(i64 %x) ]
  ret void
}
