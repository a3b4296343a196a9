declare ptr @calloc(i64, i64) allockind("alloc,zeroed") allocsize(0,1)

declare void @free(ptr) allockind("free")

define i8 @f2() {
entry:
  %call = call ptr @calloc(i64 0, i64 0)
  %ptrtoaddr = ptrtoaddr ptr %call to i64
  call void @free(ptr %call)
  %trunc = trunc i64 %ptrtoaddr to i8
  ret i8 %trunc
}
