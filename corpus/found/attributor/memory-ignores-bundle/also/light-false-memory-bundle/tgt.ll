declare void @f() memory(inaccessiblemem: readwrite)

define void @f3(i64 %x) memory(inaccessiblemem: readwrite) {
entry:
  call void @f() [ "note"(i64 %x) ]
  ret void
}
