@g1 = global ptr null

declare void @f() memory(none)

define i8 @f6() noinline {
entry:
  call void @f() [ "note"(ptr @g1) ]
  ret i8 0
}

define void @f0(i1 %c) {
entry:
  %call = call i8 @f6()
  br i1 %c, label %bb, label %bb.1

bb:
  call void @f0(i1 false)
  ret void

bb.1:
  ret void
}
