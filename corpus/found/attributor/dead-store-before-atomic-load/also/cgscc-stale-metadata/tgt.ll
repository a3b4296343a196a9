declare noalias ptr @malloc(i32)

define void @f12() {
entry:
  %call = call ptr @malloc(i32 noundef 1)
  %load = load volatile i8, ptr %call, align 1, !noundef !0
  ret void
}

!0 = !{}
