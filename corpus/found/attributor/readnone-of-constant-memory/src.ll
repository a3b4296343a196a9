@g3 = external constant i32

define internal i32 @f2(ptr %p) {
entry:
  %load = load i32, ptr %p, align 1
  ret i32 %load
}

define i32 @f1() {
entry:
  %call = call i32 @f2(ptr @g3)
  ret i32 %call
}

define void @f8() {
entry:
  %call = call i32 @f2(ptr null)
  ret void
}
