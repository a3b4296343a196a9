declare void @f(ptr, ptr) memory(argmem: read, inaccessiblemem: write)

define void @f1(ptr %p) memory(inaccessiblemem: readwrite) {
entry:
  call void @f(ptr noundef null, ptr noundef null) [ "note"(ptr %p) ]
  ret void
}
