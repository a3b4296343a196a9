declare void @f() memory(inaccessiblemem: readwrite)

define void @f0() {
entry:
  call void @f() [ "note"(i64 0) ]
  ret void
}
