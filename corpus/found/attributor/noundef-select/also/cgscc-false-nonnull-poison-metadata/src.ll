@g11 = internal global ptr null, align 32

define ptr @f9() {
entry:
  %load = load ptr, ptr @g11, align 32, !nonnull !0
  ret ptr %load
}

!0 = !{}
