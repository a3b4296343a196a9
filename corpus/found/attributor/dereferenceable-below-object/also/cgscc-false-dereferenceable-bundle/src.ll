define void @f0(ptr %p) {
entry:
  ret void
}

define void @f4() {
entry:
  %alloca = alloca [2 x double], align 8
  %gep = getelementptr i8, ptr %alloca, i64 -4
  call void @f0(ptr %gep) [ "note"(ptr %alloca) ]
  ret void
}
