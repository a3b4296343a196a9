@g8 = external global ptr

define void @f7(ptr %p) {
entry:
  store ptr %p, ptr @g8, align 8, !captures !0
  ret void
}

define void @h9(ptr %p) {
entry:
  store ptr %p, ptr @g8, align 8
  ret void
}

!0 = !{!"address", !"read_provenance"}
