define void @f3() {
entry:
  %alloca = alloca float, align 4
  store float 0.000000e+00, ptr %alloca, align 4
  %load = load atomic float, ptr %alloca monotonic, align 4, !noundef !0
  ret void
}

!0 = !{}
