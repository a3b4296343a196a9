define void @f(i1 %c) {
entry:
  %alloca = alloca i32, align 4
  %gep = getelementptr i8, ptr %alloca, i64 4
  %gep.1 = getelementptr i8, ptr %alloca, i64 4
  %select = select i1 %c, ptr %gep, ptr %gep.1
  %gep.2 = getelementptr i8, ptr %select, i64 -4
  %load = load i32, ptr %gep.2, align 4
  ret void
}
