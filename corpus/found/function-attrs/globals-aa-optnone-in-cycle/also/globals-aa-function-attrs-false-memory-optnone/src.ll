@g10 = global <4 x i8> zeroinitializer, align 8

define internal void @f4(i1 %c) {
entry:
  br i1 %c, label %bb, label %bb.1

bb:
  call void @f3(i1 false)
  ret void

bb.1:
  ret void
}

define void @f3(i1 %c) noinline optnone {
entry:
  call void @f4(i1 %c)
  store i8 0, ptr @g10, align 8
  ret void
}
