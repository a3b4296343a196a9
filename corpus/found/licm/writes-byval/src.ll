define void @f10(ptr byval(i8) %p) memory(none) {
entry:
  br label %bb

bb:
  br i1 false, label %bb.1, label %bb.2

bb.1:
  store i8 0, ptr %p, align 1
  br label %bb

bb.2:
  ret void
}
