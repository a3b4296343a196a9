@g3 = global [2 x [2 x i32]] [[2 x i32] zeroinitializer, [2 x i32] [i32 poison, i32 0]]

define void @f6(ptr initializes((0, 8)) %p) {
entry:
  ret void
}

define void @f4() {
entry:
  call void @f6(ptr getelementptr inbounds nuw (i8, ptr @g3, i64 8))
  ret void
}
