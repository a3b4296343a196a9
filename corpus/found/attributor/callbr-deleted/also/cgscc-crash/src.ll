define internal void @f() {
entry:
  br i1 false, label %bb, label %bb.1

bb:
  call void @f0()
  br label %bb.1

bb.1:
  ret void
}

declare void @f1()

define void @f0() {
entry:
  callbr void asm sideeffect "", "!i"() nounwind memory(none)
          to label %bb.1 [label %bb]

bb:
  call void @f1()
  call void @f()
  br label %bb.1

bb.1:
  ret void
}
