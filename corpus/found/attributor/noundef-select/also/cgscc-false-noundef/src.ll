define i1 @f5(i1 %c) {
entry:
  br i1 %c, label %bb, label %bb.1

bb:
  ret i1 true

bb.1:
  %add = add i1 false, poison
  ret i1 %add
}
