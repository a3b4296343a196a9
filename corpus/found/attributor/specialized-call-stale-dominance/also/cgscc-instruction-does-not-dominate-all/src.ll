declare void @f1()

declare void @f7()

define i3 @f0(i3 %x, i1 %c) {
entry:
  br i1 %c, label %bb, label %bb.1

bb:
  %select = select i1 %c, ptr @f1, ptr @f7
  call void %select()
  %call = call i3 @f0(i3 0, i1 false)
  ret i3 %call

bb.1:
  %add = add i3 %x, 0
  ret i3 %add
}
