define i8 @f1(i64 %x) {
entry:
  %alloca = alloca [9 x i8], align 8
  store i64 %x, ptr %alloca, align 8
  %gep = getelementptr i8, ptr %alloca, i64 1
  store i32 0, ptr %gep, align 1
  %load = load i32, ptr %alloca, align 1
  %gep.1 = getelementptr i8, ptr %alloca, i64 1
  %load.2 = load i8, ptr %gep.1, align 1
  ret i8 %load.2
}
