declare void @f() memory(inaccessiblemem: read)

define void @f2() mustprogress nofree willreturn memory(inaccessiblemem: read) {
entry:
  call void @f()
  ret void
}
