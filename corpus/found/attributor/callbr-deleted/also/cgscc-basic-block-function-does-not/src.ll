define void @f0() {
entry:
  callbr void asm "", "!i"() nounwind memory(none)
          to label %bb.1 [label %bb]

bb:
  br label %bb.1

bb.1:
  ret void
}
