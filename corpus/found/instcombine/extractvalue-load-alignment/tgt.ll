define i32 @f3(ptr %p) {
entry:
  %0 = getelementptr inbounds nuw i8, ptr %p, i64 8
  %extractvalue = load i32, ptr %0, align 4
  ret i32 %extractvalue
}
