define void @f4(<2 x i32> %x, i1 %c, ptr %p) {
entry:
  store <2 x i32> %x, ptr %p, align 8
  br i1 %c, label %bb, label %bb.1

bb:
  store i64 0, ptr %p, align 8
  br label %bb.1

bb.1:
  ret void
}
