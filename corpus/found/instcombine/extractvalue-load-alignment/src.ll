define i32 @f3(ptr %p) {
entry:
  %load = load { <2 x i32>, i32 }, ptr %p, align 1
  %extractvalue = extractvalue { <2 x i32>, i32 } %load, 1
  ret i32 %extractvalue
}
