@g6 = external global i32

define void @f5() noinline optnone {
entry:
  br i1 false, label %bb, label %bb.1

bb:
  call void @f1()
  br label %bb.1

bb.1:
  store volatile i32 0, ptr @g6, align 4
  ret void
}

define void @f1() {
entry:
  call void @f5()
  ret void
}
