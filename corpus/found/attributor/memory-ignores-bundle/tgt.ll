declare void @f() memory(inaccessiblemem: readwrite)

define void @f0() memory(inaccessiblemem: readwrite) {
entry:
  call void @f() [ "note"(i64 0) ]
  ret void
}
