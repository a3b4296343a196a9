declare void @f() memory(inaccessiblemem: read)

define void @f2() mustprogress {
entry:
  call void @f()
  ret void
}
