define void @f12() local_unnamed_addr norecurse {
entry:
  %g16 = alloca ptr, align 8
  store ptr null, ptr %g16, align 8
  store ptr null, ptr %g16, align 32
  ret void
}
