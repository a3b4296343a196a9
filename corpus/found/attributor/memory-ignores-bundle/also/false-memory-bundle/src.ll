declare void @f(ptr, ptr) memory(argmem: read, inaccessiblemem: write)

define void @f1(ptr %p) {
entry:
  call void @f(ptr null, ptr null) [ "note"(ptr %p) ]
  ret void
}
