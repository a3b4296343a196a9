declare void @f() memory(inaccessiblemem: read)

define void @f8(i32 %x) mustprogress {
entry:
  call void @f() [ "note"(i32 %x) ]
  ret void
}
